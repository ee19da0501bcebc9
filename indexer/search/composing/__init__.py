"""Making an answer of scored chunks. All that it knows of ranking is `ranking.scoring.Scored`.

`choosing` picks the chunks of each hit, `hits` joins them and cites them by their page's `outlines`, and
`merging` interleaves indexes.
"""
