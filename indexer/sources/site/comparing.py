"""Tells gone from unreachable where that shows only side by side: one wall in front of many pages."""

from collections import defaultdict
from collections.abc import Mapping

from indexer.sources.site.fetching import MAX_REDIRECTS
from indexer.sources.site.refusals import leads_to_wall
from indexer.sources.site.responses import Finding, Response
from indexer.sources.site.screening import NOTICE, Screen, describe
from indexer.sources.site.urls import page_of, stem, without_query
from indexer.sources.site.verdicts import Cause, failed, skipped

CROWD = 3
"""When this many pages change in the same way at once, it is not the pages that changed."""

_STANDS_IN = skipped("stands in for other pages")

Findings = dict[str, Finding]


class Comparison:
    """It remembers the walls that it has found, and holds the findings of a later review to them."""

    def __init__(self, screen: Screen, landing: Response) -> None:
        self._screen = screen
        self._memory = screen.memory
        self._landing = landing
        self._wall_hashes: set[str] = set()
        self._detours: defaultdict[str, set[str]] = defaultdict(set)

    def review(self, findings: Mapping[str, Finding]) -> Findings:
        """The same findings, with the verdicts that the whole crawl calls for."""
        reviewed = dict(findings)
        text_groups = _group_by_text(reviewed)
        reviewed |= self._judge_equal_pages(text_groups)
        reviewed |= self._judge_vanished_pages(reviewed, texts=len(text_groups))
        return self._judge_redirects(reviewed)

    def _judge_equal_pages(self, text_groups: Mapping[str, list[Finding]]) -> Findings:
        changes: Findings = {}
        for text_hash, group in text_groups.items():
            former_hashes = {self._memory.memo_of(page.url).text_hash for page in group} - {""}
            if len(former_hashes) >= CROWD and text_hash not in former_hashes:
                self._wall_hashes.add(text_hash)
            if text_hash in self._wall_hashes:
                for page in group:
                    changes[page.url] = page.overruled(failed("many pages now give this same answer"))
            elif group[0].traits.is_brief_refusal and len({page_of(page.url) for page in group}) > 1:
                for page in group:
                    changes[page.url] = self._screen.refuse(page, describe(page.traits))
        return changes

    def _judge_vanished_pages(self, findings: Findings, texts: int) -> Findings:
        """If all pages but the first now answer as unknown paths do, that answer is a wall."""
        vanished = [
            finding
            for finding in findings.values()
            if finding.verdict.cause is Cause.LIKE_UNKNOWN_PATHS and self._memory.was_page(finding.url)
        ]
        unknown_hash = self._screen.probe.traits.text_hash
        if len(vanished) >= CROWD and texts <= 1 and unknown_hash != self._landing.traits.text_hash:
            self._wall_hashes.add(unknown_hash)
        if unknown_hash not in self._wall_hashes:
            return {}
        verdict = failed("no page but the first is answered otherwise than unknown paths")
        return {finding.url: finding.overruled(verdict) for finding in vanished}

    def _judge_redirects(self, findings: Mapping[str, Finding]) -> Findings:
        judged = dict(findings)
        redirects = [finding.response for finding in findings.values() if finding.kind == "redirect"]
        doubts: dict[str, str] = {}
        for redirect in redirects:
            doubts[redirect.url], end = self._doubt(redirect, judged)
            judged[end.url] = end
            self._detours[self._detour(redirect)].add(redirect.url)
        for redirect in redirects:
            doubt = doubts[redirect.url]
            if not doubt and self._is_detour_to_wall(redirect):
                doubt = "redirects to what may be a sign-in or maintenance page"
                if redirect.target in judged:
                    judged[redirect.target] = judged[redirect.target].unmasked(_STANDS_IN)
            if doubt:
                judged[redirect.url] = self._screen.refuse(judged[redirect.url], doubt)
        return judged

    def _detour(self, redirect: Response) -> str:
        """Where an indexed page is sent for the time being, if that is somewhere new."""
        was_page = self._memory.was_page
        if not redirect.is_temporary_redirect or not was_page(redirect.url) or was_page(redirect.target):
            return ""
        return "" if stem(redirect.url) == stem(redirect.target) else without_query(redirect.target)

    def _is_detour_to_wall(self, redirect: Response) -> bool:
        detour = self._detour(redirect)
        is_named_like_wall = leads_to_wall(redirect.target) and not leads_to_wall(redirect.url)
        return bool(detour) and (len(self._detours[detour]) >= CROWD or is_named_like_wall)

    def _doubt(self, redirect: Response, findings: Findings) -> tuple[str, Finding]:
        """Why a redirect is no evidence that its page has moved, or nothing if it is.

        The second result is the finding at the end of the redirects, unmasked if it proved to be a wall.
        """
        end = _end_of_chain(findings[redirect.url], findings)
        was_page = self._memory.was_page(redirect.url)
        if end.kind == "redirect":
            return self._doubt_open_end(end.response, was_page, findings), end

        is_new = not self._memory.was_page(end.url)
        replaces_page = was_page and is_new and not redirect.is_permanent_redirect
        if end.traits.is_wall and is_new and (end.kind != "page" or replaces_page):
            if end.kind == "page":
                end = end.unmasked(skipped(describe(end.traits)))
            return f"redirects to a page that is not documentation ({describe(end.traits)})", end
        if end.kind == "page" and replaces_page and self._screen.is_notice(redirect.url, end.traits):
            return NOTICE, end.unmasked(_STANDS_IN)
        if end.kind == "failed" and was_page:
            return f"redirects to a page that failed: {end.verdict.reason}", end
        return "", end

    def _doubt_open_end(self, last: Response, was_page: bool, findings: Findings) -> str:
        """The same, for redirects that go round in a circle or lead where the crawl did not follow."""
        if last.target in findings:
            return f"more than {MAX_REDIRECTS} redirects"
        if self._memory.scope.inside(last.target) is not None:
            return ""
        is_meta_refresh = last.status == 200 or last.is_unchanged
        if leads_to_wall(last.target) and not (is_meta_refresh or last.is_permanent_redirect):
            return "redirects to a sign-in or maintenance page"
        if was_page and last.is_temporary_redirect and not self._screen.redirects_like_unknown_paths(last):
            return "redirects out of the scope for the time being"
        return ""


def _group_by_text(findings: Findings) -> dict[str, list[Finding]]:
    groups: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings.values():
        if finding.kind == "page":
            groups[finding.traits.text_hash].append(finding)
    return groups


def _end_of_chain(finding: Finding, findings: Findings) -> Finding:
    for _ in range(MAX_REDIRECTS):
        if finding.kind != "redirect" or finding.response.target not in findings:
            break
        finding = findings[finding.response.target]
    return finding
