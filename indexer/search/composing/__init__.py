"""Making an answer of scored chunks. All that it knows of ranking is `ranking.scoring.Scored`.

`choosing` picks the chunks of each hit, `hits` joins and cites them, and `merging` interleaves indexes.
"""
