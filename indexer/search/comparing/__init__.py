"""What changed between two versions, or in an update. All of it is worked out when it is asked for.

`choosing` decides what is compared with what. `pages` loads both sides, `pairing` finds each page's and
section's counterpart, and `edits` their differing lines. `signatures` and `changelog` pick out what matters
most, and `relevance` keeps what bears on a query.
"""
