"""Every address, with the least role for each method and what its id names."""

from django.urls import URLResolver, get_resolver, reverse

V, E, M = "viewer", "expert", "manager"
ANYONE, SIGNED_IN = "anyone", "signed in"

OUTSIDE_PROJECTS = {
    **dict.fromkeys(["health", "sign-in", "sign-out", "set_language", "join"], ANYONE),
    **dict.fromkeys(["home", "account", "revoke-token", "projects", "schema", "api-docs"], SIGNED_IN),
    **dict.fromkeys(["api-projects", "api-tokens", "api-token"], SIGNED_IN),
}

PAGES = {
    "desk": ("", {"get": V}),
    "desk-biography": ("biography", {"get": V}),
    "finished": ("", {"get": E, "post": E}),
    "biographies": ("", {"get": V}),
    "biography": ("biography", {"get": V}),
    "explanation": ("biography", {"get": V}),
    "earlier": ("biography", {"get": E}),
    "similar": ("biography", {"get": E}),
    "revisions": ("biography", {"get": E}),
    "clear-flags": ("biography", {"post": M}),
    "settle": ("biography", {"post": M}),
    "flags": ("", {"get": M}),
    "people": ("", {"get": M, "post": M}),
    "person": ("member", {"post": M}),
    "revoke-link": ("invitation", {"post": M}),
    "agreement": ("", {"get": V}),
    "disagreements": ("", {"get": M}),
    "audit": ("", {"get": M}),
    "settings": ("", {"get": M, "post": M}),
    "job": ("job", {"get": V, "post": M}),
    "imports": ("", {"get": M, "post": M}),
    "load-demo": ("", {"post": M}),
    "import": ("import", {"get": M, "post": M}),
    "import-page": ("import", {"get": M}),
    "import-picture": ("import", {"get": M}),
    "cleaning": ("", {"get": M}),
    "aliases": ("", {"get": M, "post": M}),
    "alias-director": ("director", {"get": M, "post": M}),
    "alias-company": ("company", {"get": M, "post": M}),
    "review": ("", {"get": E}),
    "review-batch": ("batch", {"get": E}),
    "verdict": ("sample", {"post": E}),
    "batches": ("", {"get": V, "post": M}),
    "batch": ("batch", {"get": V, "post": M}),
    "paraphraser": ("", {"post": M}),
    "models": ("", {"get": V, "post": M}),
    "run": ("run", {"get": V, "post": M}),
    "run-losses": ("run", {"get": V}),
    "rescoring": ("", {"get": V}),
    "try": ("", {"get": V, "post": V}),
    "recheck": ("", {"get": E, "post": E}),
    "confirm-label": ("biography", {"post": E}),
    "learning-curve": ("", {"get": V, "post": E}),
    "lessons": ("", {"get": V, "post": E}),
    "studies": ("", {"get": V, "post": M}),
    "study-estimate": ("", {"post": M}),
    "study": ("study", {"get": V, "post": M}),
    "directors": ("", {"get": V}),
    "director": ("director", {"get": V}),
    "companies": ("", {"get": V}),
    "company": ("company", {"get": V}),
    "market": ("", {"get": V, "post": M}),
    "releases": ("", {"get": V}),
    "release": ("release", {"get": V}),
    "release-export": ("release", {"get": V}),
    "exports": ("", {"get": V}),
    "export": ("", {"get": V}),
    "annex": ("", {"get": V}),
    "pulse": ("", {"get": V}),
    "status": ("", {"get": M}),
    "personal-data": ("director", {"get": M, "post": M}),
}

ENDPOINTS = {
    "api-project": ("", {"get": V, "patch": M}),
    "api-next": ("", {"post": E}),
    "api-queue": ("", {"get": V, "delete": E}),
    "api-biographies": ("", {"get": V}),
    "api-biography": ("biography", {"get": V}),
    "api-label": ("biography", {"get": E, "put": E}),
    "api-lease": ("biography", {"post": E}),
    "api-skip": ("biography", {"post": E}),
    "api-flag": ("biography", {"post": E}),
    "api-clear-flags": ("biography", {"delete": M}),
    "api-revisions": ("biography", {"get": E}),
    "api-labels": ("biography", {"get": V}),
    "api-precedents": ("biography", {"get": E}),
    "api-ruling": ("biography", {"put": M, "delete": M}),
    "api-explanation": ("biography", {"get": V}),
    "api-confirm": ("biography", {"post": E}),
    "api-flags": ("", {"get": M}),
    "api-members": ("", {"get": M}),
    "api-member": ("member", {"put": M, "delete": M}),
    "api-password-link": ("member", {"post": M}),
    "api-invitations": ("", {"get": M, "post": M}),
    "api-invitation": ("invitation", {"delete": M}),
    "api-agreement": ("", {"get": V}),
    "api-disagreements": ("", {"get": M}),
    "api-events": ("", {"get": M}),
    "api-jobs": ("", {"get": M}),
    "api-job": ("job", {"get": V, "delete": M}),
    "api-imports": ("", {"get": M, "post": M}),
    "api-import": ("import", {"get": M, "post": M, "delete": M}),
    "api-import-undo": ("import", {"post": M}),
    "api-import-biographies": ("import", {"get": M}),
    "api-import-picture": ("import", {"get": M}),
    "api-demo": ("", {"post": M}),
    "api-cleaning": ("", {"get": M}),
    "api-cleaning-empty": ("", {"get": M}),
    "api-proposals": ("", {"get": M}),
    "api-proposal": ("proposal", {"delete": M}),
    "api-merges": ("", {"get": M, "post": M}),
    "api-merge": ("merge", {"delete": M}),
    "api-namesakes": ("", {"post": M}),
    "api-batches": ("", {"get": V, "post": M}),
    "api-batch": ("batch", {"get": V, "delete": M}),
    "api-batch-audit": ("batch", {"get": V, "post": M, "delete": M}),
    "api-samples": ("", {"get": V}),
    "api-next-sample": ("", {"post": E}),
    "api-verdict": ("sample", {"put": E, "delete": E}),
    "api-paraphraser": ("", {"get": M, "put": M, "delete": M}),
    "api-runs": ("", {"get": V, "post": M}),
    "api-run": ("run", {"get": V}),
    "api-activate": ("run", {"post": M}),
    "api-trials": ("", {"post": V}),
    "api-trial": ("job", {"get": V}),
    "api-recheck": ("", {"get": E, "post": E}),
    "api-learning-curve": ("", {"get": V, "post": E}),
    "api-lessons": ("", {"get": V, "post": E}),
    "api-comparison": ("", {"get": V, "post": M}),
    "api-studies": ("", {"get": V, "post": M}),
    "api-study": ("study", {"get": V, "post": M, "delete": M}),
    "api-study-table": ("study", {"get": V}),
    "api-directors": ("", {"get": V}),
    "api-director": ("director", {"get": V}),
    "api-companies": ("", {"get": V}),
    "api-company": ("company", {"get": V}),
    "api-market": ("", {"get": V}),
    "api-releases": ("", {"get": V, "post": M}),
    "api-release": ("release", {"get": V}),
    "api-release-export": ("release", {"get": V}),
    "api-export": ("", {"get": V}),
    "api-annex": ("", {"get": V}),
    "api-status": ("", {"get": M}),
    "api-personal-data": ("director", {"get": M, "delete": M}),
}
IN_PROJECTS = PAGES | ENDPOINTS

A_TABLE = {"name": "scores", "ending": "csv"}
MORE_ARGUMENTS = dict.fromkeys(["export", "api-export", "release-export", "api-release-export"], A_TABLE)
MORE_ARGUMENTS["api-study-table"] = {"samples": 10, "ending": "csv"}
FRAGMENTS = {"explanation", "earlier", "similar", "revisions", "job", "run-losses", "rescoring", "pulse"}
FILES = {"export", "release-export", "annex", "personal-data", "import-page", "import-picture"}
WHOLE_PAGES = [name for name, (_id, roles) in PAGES.items() if "get" in roles and name not in FRAGMENTS | FILES]


def address(name, ids, slug="default", /, **more):
    named = IN_PROJECTS[name][0]
    return reverse(
        name, kwargs={"slug": slug, **({"pk": ids[named]} if named else {}), **MORE_ARGUMENTS.get(name, {}), **more}
    )


def readable():
    return [name for name, (_id, roles) in IN_PROJECTS.items() if "get" in roles]


def all_names(patterns=None):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        yield from all_names(pattern.url_patterns) if isinstance(pattern, URLResolver) else [pattern.name]
