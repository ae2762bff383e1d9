from django.urls import path

from augmentation import api, views

pages = [
    path("review/", views.review_page, name="review"),
    path("review/batch/<int:pk>/", views.review_page, name="review-batch"),
    path("review/<int:pk>/", views.verdict, name="verdict"),
    path("batches/", views.batch_list, name="batches"),
    path("batches/<int:pk>/", views.batch_page, name="batch"),
    path("batches/paraphraser/", views.paraphraser, name="paraphraser"),
]

endpoints = [
    path("batches/", api.Batches.as_view(), name="api-batches"),
    path("batches/<int:pk>/", api.OneBatch.as_view(), name="api-batch"),
    path("batches/<int:pk>/audit/", api.BatchAudit.as_view(), name="api-batch-audit"),
    path("samples/", api.Samples.as_view(), name="api-samples"),
    path("samples/next/", api.NextSample.as_view(), name="api-next-sample"),
    path("samples/<int:pk>/verdict/", api.Verdict.as_view(), name="api-verdict"),
    path("paraphraser/", api.ParaphrasingServer.as_view(), name="api-paraphraser"),
]
