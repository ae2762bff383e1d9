from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from labeling import urls as labeling
from semblanza import views

pages = [
    *labeling.pages,
    path("pulse/", views.pulse, name="pulse"),
]
endpoints = [*labeling.endpoints]

urlpatterns = [
    path("api/v1/projects/<slug:slug>/", include(endpoints)),
    path("p/<slug:slug>/", include(pages)),
    *labeling.site,
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    path("sign-in/", LoginView.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("language/", set_language, name="set_language"),
    path("healthz", views.health, name="health"),
]
