from django.conf import settings
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.generic import RedirectView
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from augmentation import urls as augmentation
from boards import urls as boards
from labeling import urls as labeling
from modeling import urls as modeling
from semblanza import api, views

APPS = (labeling, augmentation, modeling, boards)

pages = [
    *(page for app in APPS for page in app.pages),
    path("pulse/", views.pulse, name="pulse"),
    path("status/", views.status_page, name="status"),
    path("directors/<int:pk>/personal-data/", views.personal_data_page, name="personal-data"),
]
endpoints = [
    *(endpoint for app in APPS for endpoint in app.endpoints),
    path("status/", api.Status.as_view(), name="api-status"),
    path("directors/<int:pk>/personal-data/", api.PersonalData.as_view(), name="api-personal-data"),
]

urlpatterns = [
    path("api/v1/projects/<slug:slug>/", include(endpoints)),
    path("p/<slug:slug>/", include(pages)),
    *labeling.site,
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(template_name="semblanza/api_docs.html"), name="api-docs"),
    path("sign-in/", LoginView.as_view(extra_context={"has_provider": bool(settings.OIDC_ISSUER)}), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("language/", set_language, name="set_language"),
    path("healthz", views.health, name="health"),
]
if settings.OIDC_ISSUER:
    urlpatterns += [
        path("sign-in/", include("allauth.socialaccount.providers.openid_connect.urls")),
        path("sign-in/cancelled/", RedirectView.as_view(pattern_name="sign-in"), name="socialaccount_login_cancelled"),
    ]
