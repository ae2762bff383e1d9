from django.urls import path

from labeling.intake.api import imports as import_api
from labeling.intake.api import tidying as tidying_api
from labeling.intake.pages import imports, tidying

pages = [
    path("imports/", imports.import_list, name="imports"),
    path("imports/demo/", imports.load_demo, name="load-demo"),
    path("imports/<int:pk>/", imports.one_import, name="import"),
    path("imports/<int:pk>/page/", imports.report_page, name="import-page"),
    path("imports/<int:pk>/picture/", imports.page_picture, name="import-picture"),
    path("cleaning/", tidying.cleaning, name="cleaning"),
    path("aliases/", tidying.alias_list, name="aliases"),
    path("aliases/directors/<int:pk>/", tidying.alias_entry, {"kind": "director"}, name="alias-director"),
    path("aliases/companies/<int:pk>/", tidying.alias_entry, {"kind": "company"}, name="alias-company"),
]

endpoints = [
    path("imports/", import_api.Imports.as_view(), name="api-imports"),
    path("imports/<int:pk>/", import_api.OneImport.as_view(), name="api-import"),
    path("imports/<int:pk>/undo/", import_api.Undo.as_view(), name="api-import-undo"),
    path("imports/<int:pk>/biographies/", import_api.ImportedBiographies.as_view(), name="api-import-biographies"),
    path("imports/<int:pk>/picture/", import_api.PagePicture.as_view(), name="api-import-picture"),
    path("demo/", import_api.Demo.as_view(), name="api-demo"),
    path("cleaning/", tidying_api.Suspects.as_view(), name="api-cleaning"),
    path("cleaning/empty/", tidying_api.EmptyRows.as_view(), name="api-cleaning-empty"),
    path("aliases/proposals/", tidying_api.Proposals.as_view(), name="api-proposals"),
    path("aliases/proposals/<int:pk>/", tidying_api.OneProposal.as_view(), name="api-proposal"),
    path("aliases/merges/", tidying_api.Merges.as_view(), name="api-merges"),
    path("aliases/merges/<int:pk>/", tidying_api.OneMerge.as_view(), name="api-merge"),
    path("aliases/namesakes/", tidying_api.Namesakes.as_view(), name="api-namesakes"),
]
