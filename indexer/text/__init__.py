"""Reading and comparing text, for writers and readers alike: encodings, markup, terms, URLs and versions."""
