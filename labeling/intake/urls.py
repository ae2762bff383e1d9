from django.urls import URLPattern, path

from labeling.intake.pages import imports

pages = [
    path("imports/demo/", imports.load_demo, name="load-demo"),
]
endpoints: list[URLPattern] = []
