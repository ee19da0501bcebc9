"""Tells gone from unreachable, one response at a time. An indexed page is given up only on evidence."""

from indexer.sources.site.memos import Memory
from indexer.sources.site.refusals import Refusal, is_account_page, leads_to_wall
from indexer.sources.site.responses import Finding, Response, Traits
from indexer.sources.site.urls import stem
from indexer.sources.site.verdicts import Cause, failed, skipped

IF_INTENDED = "if that is now the page, pass --allow-shrink"
NOTICE = f"it has turned into a short notice; {IF_INTENDED}"


class Screen:
    """`probe` is the site's response for a path that does not exist.

    With `allow_shrink`, the user vouches for pages that merely look like notices.
    """

    def __init__(self, memory: Memory, probe: Response, allow_shrink: bool) -> None:
        self.memory = memory
        self.probe = probe
        self._allow_shrink = allow_shrink

    def page(self, response: Response) -> Finding:
        finding = Finding.at_face_value(response)
        was_page = self.memory.was_page(response.url)
        if finding.kind == "failed" and not was_page and self._is_dead_link(response):
            return finding.overruled(skipped("not found"))
        if finding.kind == "skipped" and was_page and finding.verdict.cause is not Cause.NOT_FOUND:
            return finding.overruled(failed(f"the answer is now {finding.verdict.reason}"))
        if finding.kind == "page":
            return self._judge_content(finding, was_page)
        return finding

    def _judge_content(self, finding: Finding, was_page: bool) -> Finding:
        url, traits = finding.url, finding.traits
        reads_differently = self.memory.memo_of(url).reads_like is not traits.reads_like
        is_doubted = was_page and reads_differently and not self._allow_shrink
        if traits.is_wall and traits.is_certain_refusal:
            return self.refuse(finding, describe(traits))
        if traits.is_wall and is_doubted:
            return self.refuse(finding, f"{describe(traits)}; {IF_INTENDED}")

        is_notice = self.is_notice(url, traits)
        if self._is_like_unknown_paths(traits) and stem(url) != stem(self.memory.scope.root):
            # If unknown paths meet a wall too, their answer does not show that a page is gone.
            if traits.is_wall:
                return self.refuse(finding, describe(traits))
            if is_notice and traits.mentions_signing_in and traits.reads_like is not Refusal.NOT_FOUND:
                return self.refuse(finding, NOTICE)
            return finding.unmasked(skipped("answered as unknown paths are", Cause.LIKE_UNKNOWN_PATHS))
        if traits.is_brief_refusal and (traits.is_certain_refusal or is_doubted):
            reason = "a page that says it was not found"
            return finding.unmasked(failed(reason) if was_page else skipped(reason))
        return self.refuse(finding, NOTICE) if is_notice else finding

    def listing(self, response: Response, *, is_guessed: bool, is_child: bool) -> Finding | None:
        """Give no finding for a listing that is simply not there, as most of the guessed ones are not."""
        finding = Finding.at_face_value(response)
        if finding.kind == "listing":
            return finding
        is_denied_guess = is_guessed and 400 <= response.status < 500 and response.status != 429
        is_broken = finding.kind == "failed" and not is_denied_guess
        was_listing = self.memory.memo_of(response.url).kind == "listing"
        if is_broken or (was_listing and not self._is_absent_listing(response, is_child)):
            return finding.unmasked(failed(finding.verdict.reason or "redirects out of the site"))
        return None

    def refuse(self, finding: Finding, reason: str) -> Finding:
        """Something stands in for the page. That is a failure, except where a sign-in form belongs."""
        is_expected = is_account_page(finding.url) and not self.memory.was_page(finding.url)
        return finding.unmasked(skipped(reason) if is_expected else failed(reason))

    def is_notice(self, url: str, traits: Traits) -> bool:
        return not self._allow_shrink and self.memory.is_replaced_by_notice(url, traits)

    def redirects_like_unknown_paths(self, redirect: Response) -> bool:
        return redirect.target == self.probe.target and not leads_to_wall(redirect.target)

    def _is_dead_link(self, response: Response) -> bool:
        if response.status in (400, 405, 414):
            return True
        if response.status == 403 and self.probe.status == 403:
            return True  # Object stores answer so for what they don't have.
        return all(each.face_value.cause is Cause.STAYED_EMPTY for each in (response, self.probe))

    def _is_absent_listing(self, response: Response, is_child: bool) -> bool:
        verdict = response.face_value
        if verdict.cause is Cause.NOT_FOUND:
            return not is_child  # A sitemap that an index still names ought to be there.
        if verdict.cause is Cause.NOT_A_LISTING:
            return self._is_like_unknown_paths(response.traits) and not response.traits.is_wall
        return verdict.kind == "redirect" and self.redirects_like_unknown_paths(response)

    def _is_like_unknown_paths(self, traits: Traits) -> bool:
        if self.probe.face_value.kind != "page":
            return False
        unknown = self.probe.traits
        both_say_not_found = (
            traits.is_brief_refusal
            and traits.reads_like is Refusal.NOT_FOUND
            and unknown.reads_like is Refusal.NOT_FOUND
            and traits.titles_hash == unknown.titles_hash
        )
        return traits.text_hash == unknown.text_hash or traits.echoes_path or both_say_not_found


def describe(traits: Traits) -> str:
    """Name, for the user, the refusal that a page reads like."""
    return traits.reads_like.description if traits.reads_like else ""
