from django.urls import path

from modeling.api import insight as insight_api
from modeling.api import studies as studies_api
from modeling.api import versions as versions_api
from modeling.views import explaining, insight, studies, versions

pages = [
    path("models/", versions.version_list, name="models"),
    path("models/runs/<int:pk>/", versions.run_page, name="run"),
    path("models/runs/<int:pk>/losses/", versions.run_progress, name="run-losses"),
    path("models/rescoring/", versions.rescoring, name="rescoring"),
    path("biographies/<int:pk>/explanation/", explaining.explanation, name="explanation"),
    path("try/", explaining.try_page, name="try"),
    path("recheck/", insight.recheck_page, name="recheck"),
    path("recheck/<int:pk>/", insight.confirm_label, name="confirm-label"),
    path("learning-curve/", insight.learning_curve_page, name="learning-curve"),
    path("lessons/", insight.lessons_page, name="lessons"),
    path("studies/", studies.study_list, name="studies"),
    path("studies/estimate/", studies.study_estimate, name="study-estimate"),
    path("studies/<int:pk>/", studies.study_page, name="study"),
]

endpoints = [
    path("biographies/<int:pk>/explanation/", versions_api.Explanation.as_view(), name="api-explanation"),
    path("runs/", versions_api.Runs.as_view(), name="api-runs"),
    path("runs/<int:pk>/", versions_api.OneRun.as_view(), name="api-run"),
    path("runs/<int:pk>/activate/", versions_api.Activate.as_view(), name="api-activate"),
    path("trials/", versions_api.Trials.as_view(), name="api-trials"),
    path("trials/<int:pk>/", versions_api.OneTrial.as_view(), name="api-trial"),
    path("recheck/", insight_api.Recheck.as_view(), name="api-recheck"),
    path("biographies/<int:pk>/confirm/", insight_api.Confirm.as_view(), name="api-confirm"),
    path("learning-curve/", insight_api.LearningCurve.as_view(), name="api-learning-curve"),
    path("lessons/", insight_api.Lessons.as_view(), name="api-lessons"),
    path("comparison/", insight_api.Comparison.as_view(), name="api-comparison"),
    path("studies/", studies_api.Studies.as_view(), name="api-studies"),
    path("studies/<int:pk>/", studies_api.OneStudy.as_view(), name="api-study"),
    path(
        "studies/<int:pk>/table-<int:samples>.<slug:ending>", studies_api.StudyTable.as_view(), name="api-study-table"
    ),
]
