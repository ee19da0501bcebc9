"""Scoring the chunks of one generation for one query.

`matches` finds chunks by the query's words, and `candidates` adds those that are near in meaning. `signals`
is the table of all that counts for or against a candidate, and `scoring` adds it up, for pages and
for passages.
"""
