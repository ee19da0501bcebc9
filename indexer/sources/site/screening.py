"""Tells gone from unreachable. A page that the index holds is given up only on evidence."""

from collections import defaultdict
from collections.abc import Mapping

from indexer.sources.site.fetching import MAX_REDIRECTS
from indexer.sources.site.refusals import is_account_page, leads_to_wall
from indexer.sources.site.start import Start
from indexer.sources.site.urls import stem
from indexer.sources.site.visitor import NOT_A_LISTING, NOT_FOUND, STAYED_EMPTY
from indexer.sources.site.visits import Visit

SOFT_404 = "answered as unknown paths are"
NOTICE = "it has turned into a short notice; if that is now the page, pass --allow-shrink"
_CROWD = 3


class Screen:
    """Corrects visits in place. `probe` is the site's answer for a path that does not exist."""

    def __init__(self, start: Start, probe: Visit) -> None:
        self._memory, self._scope = start.memory, start.memory.scope
        self._landing, self._probe = start.landing, probe
        self._walls: set[str] = set()
        self._detours: defaultdict[str, set[str]] = defaultdict(set)

    def page(self, visit: Visit) -> None:
        held, probe = self._memory.was_page(visit.url), self._probe
        if visit.kind == "failed":
            # Object stores answer 403 for what they don't have.
            dead = visit.status in (400, 405, 414) or visit.status == probe.status == 403
            if (dead or visit.reason == probe.reason == STAYED_EMPTY) and not held:
                visit.become("skipped", NOT_FOUND)
        elif visit.kind == "skipped":
            if held and visit.reason != NOT_FOUND:
                visit.become("failed", f"the answer is now {visit.reason}")
        elif visit.kind == "page":
            new = self._memory.fact(visit.url, "refusal") != visit.refusal
            doubted = held and new and not self._memory.allow_shrink
            is_notice = self._memory.is_replaced_by_notice(visit.url, visit)
            if visit.brief and visit.refusal != NOT_FOUND and visit.certain:
                self._refuse(visit, visit.refusal)
            elif visit.brief and visit.refusal != NOT_FOUND and doubted:
                self._refuse(visit, f"{visit.refusal}; if that is now the page, pass --allow-shrink")
            elif self._is_unknown_path(visit) and stem(visit.url) != stem(self._scope.root):
                if visit.brief and visit.refusal != NOT_FOUND:
                    self._refuse(visit, visit.refusal)
                elif is_notice and visit.mentions_signing_in and visit.refusal != NOT_FOUND:
                    self._refuse(visit, NOTICE)
                else:
                    _void(visit).become("skipped", SOFT_404)
            elif visit.brief and (visit.certain or doubted):
                _void(visit).become("failed" if held else "skipped", "a page that says it was not found")
            elif is_notice:
                self._refuse(visit, NOTICE)

    def listing(self, visit: Visit, guessed: bool, child: bool) -> bool:
        """Whether the visit is worth reporting. Most sites lack most of the listings that are tried."""
        if visit.kind == "listing":
            return True
        held = self._memory.fact(visit.url, "kind") == "listing"
        walled = visit.brief and visit.refusal != NOT_FOUND
        absent = (
            (visit.reason == NOT_FOUND and not child)
            or (visit.reason == NOT_A_LISTING and self._is_unknown_path(visit) and not walled)
            or (visit.kind == "redirect" and self._goes_as_unknown_paths(visit))
        )
        broken = visit.kind == "failed" and not (
            guessed and 400 <= visit.status < 500 and visit.status != 429
        )
        if broken or (held and not absent):
            _void(visit).become("failed", visit.reason or "redirects out of the site")
            return True
        return False

    def together(self, visits: Mapping[str, Visit]) -> None:
        """Draw the conclusions that need the whole crawl. Called again, it holds later visits to them."""
        self._screen_pages(visits)
        self._screen_redirects(visits)

    def _screen_pages(self, visits: Mapping[str, Visit]) -> None:
        alike: defaultdict[str, list[Visit]] = defaultdict(list)
        for visit in visits.values():
            if visit.kind == "page":
                alike[visit.text].append(visit)
        for text, group in alike.items():
            formerly = {self._memory.fact(visit.url, "text") for visit in group} - {None}
            if text in self._walls or (len(formerly) >= _CROWD and text not in formerly):
                self._walls.add(text)
                for visit in group:
                    visit.become("failed", "many pages now give this same answer")
            elif group[0].brief and len({stem(visit.url).partition("?")[0] for visit in group}) > 1:
                for visit in group:
                    self._refuse(visit, visit.refusal)

        vanished = [v for v in visits.values() if v.reason == SOFT_404 and self._memory.was_page(v.url)]
        if len(vanished) >= _CROWD and len(alike) <= 1 and self._probe.text != self._landing.text:
            self._walls.add(self._probe.text)
        for visit in vanished if self._probe.text in self._walls else ():
            visit.become("failed", "no page but the first is answered otherwise than unknown paths")

    def _screen_redirects(self, visits: Mapping[str, Visit]) -> None:
        redirects = [(v, self._trouble(v, visits)) for v in visits.values() if v.kind == "redirect"]
        for visit, _ in redirects:
            self._detours[self._detour(visit)].add(visit.url)
        for visit, trouble in redirects:
            detour = self._detour(visit)
            if detour and not trouble and (len(self._detours[detour]) >= _CROWD or _is_wall(visit)):
                trouble = "redirects to what may be a sign-in or maintenance page"
                if visit.target in visits:
                    _void(visits[visit.target]).become("skipped", "stands in for other pages")
            if trouble:
                self._refuse(visit, trouble)

    def _detour(self, redirect: Visit) -> str:
        """Where a page that the index holds is sent for the time being, if that is somewhere new."""
        was_page = self._memory.was_page
        passing = (
            redirect.status in (302, 303, 307) and was_page(redirect.url) and not was_page(redirect.target)
        )
        return (
            redirect.target.partition("?")[0]
            if passing and stem(redirect.url) != stem(redirect.target)
            else ""
        )

    def _trouble(self, redirect: Visit, visits: Mapping[str, Visit]) -> str:
        """Why a redirect is no evidence that its page has moved; empty if it is."""
        last = redirect
        for _ in range(MAX_REDIRECTS):
            if last.kind != "redirect" or last.target not in visits:
                break
            last = visits[last.target]
        held = self._memory.was_page(redirect.url)
        if last.kind != "redirect":
            walled = (
                last.refusal
                and last.refusal != NOT_FOUND
                and last.brief
                and not self._memory.was_page(last.url)
            )
            if walled and (last.kind != "page" or (held and redirect.status not in (301, 308))):
                if last.kind == "page":
                    _void(last).become("skipped", last.refusal)
                return f"redirects to a page that is not documentation ({last.refusal})"
            is_new_page = last.kind == "page" and not self._memory.was_page(last.url)
            passing = held and is_new_page and redirect.status not in (301, 308)
            if passing and self._memory.is_replaced_by_notice(redirect.url, last):
                _void(last).become("skipped", "stands in for other pages")
                return NOTICE
            return f"redirects to a page that failed: {last.reason}" if held and last.kind == "failed" else ""
        if last.target in visits:
            return f"more than {MAX_REDIRECTS} redirects"
        if self._scope.inside(last.target) is not None:
            return ""
        if leads_to_wall(last.target) and last.status not in (200, 301, 304, 308):
            return "redirects to a sign-in or maintenance page"
        passing = last.status in (302, 303, 307) and not self._goes_as_unknown_paths(last)
        return "redirects out of the scope for the time being" if held and passing else ""

    def _refuse(self, visit: Visit, reason: str) -> None:
        expected = is_account_page(visit.url) and not self._memory.was_page(visit.url)
        _void(visit).become("skipped" if expected else "failed", reason)

    def _is_unknown_path(self, visit: Visit) -> bool:
        probe = self._probe
        both_say_so = (
            visit.brief and visit.refusal == probe.refusal == NOT_FOUND and visit.title == probe.title
        )
        return probe.kind == "page" and (visit.text == probe.text or visit.quotes_path or both_say_so)

    def _goes_as_unknown_paths(self, redirect: Visit) -> bool:
        return redirect.target == self._probe.target and not leads_to_wall(redirect.target)


def _is_wall(redirect: Visit) -> bool:
    return leads_to_wall(redirect.target) and not leads_to_wall(redirect.url)


def _void(visit: Visit) -> Visit:
    """Forget what an answer led to, since it was not the page."""
    visit.links, visit.twin = (), ""
    return visit
