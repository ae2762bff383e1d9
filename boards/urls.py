from django.urls import path

from boards import api
from boards.views import files, market, profiles

pages = [
    path("directors/", profiles.named_list, {"kind": "directors"}, name="directors"),
    path("directors/<int:pk>/", profiles.director, name="director"),
    path("companies/", profiles.named_list, {"kind": "companies"}, name="companies"),
    path("companies/<int:pk>/", profiles.company, name="company"),
    path("market/", market.market, name="market"),
    path("releases/", market.release_list, name="releases"),
    path("releases/<int:pk>/", market.release, name="release"),
    path("releases/<int:pk>/<slug:name>.<slug:ending>", files.release_export, name="release-export"),
    path("exports/", files.export_list, name="exports"),
    path("exports/<slug:name>.<slug:ending>", files.export, name="export"),
    path("annex/", files.annex_file, name="annex"),
]

endpoints = [
    path("directors/", api.Directors.as_view(), name="api-directors"),
    path("directors/<int:pk>/", api.OneDirector.as_view(), name="api-director"),
    path("companies/", api.Companies.as_view(), name="api-companies"),
    path("companies/<int:pk>/", api.OneCompany.as_view(), name="api-company"),
    path("market/", api.Market.as_view(), name="api-market"),
    path("releases/", api.Releases.as_view(), name="api-releases"),
    path("releases/<int:pk>/", api.OneRelease.as_view(), name="api-release"),
    path("releases/<int:pk>/<slug:name>.<slug:ending>", api.ReleaseExport.as_view(), name="api-release-export"),
    path("exports/<slug:name>.<slug:ending>", api.Export.as_view(), name="api-export"),
    path("annex/", api.Annex.as_view(), name="api-annex"),
]
