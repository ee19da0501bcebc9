"""The forms that a page takes on its way to rows: a source's page, a document, and chunks."""
