from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from labeling.access import project_page
from labeling.demo import loading
from labeling.models import Membership, Role


@project_page(None, post=Role.MANAGER)
def load_demo(request: HttpRequest, member: Membership) -> HttpResponse:
    return redirect(loading.load(member))
