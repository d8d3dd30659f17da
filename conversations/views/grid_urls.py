from django.urls import URLPattern, URLResolver, include, path

from conversations.views import grid, grid_parts

_variant = [
    path("", grid_parts.variant, name="grid_variant"),
    path("name/", grid_parts.rename_variant, name="grid_rename_variant"),
    path("remove/", grid_parts.remove_variant, name="grid_remove_variant"),
    path("chat/", grid_parts.open_variant, name="grid_open_variant"),
]

_experiment: list[URLPattern | URLResolver] = [
    path("", grid.page, name="experiment"),
    path("message/", grid.message, name="grid_message"),
    path("stop/", grid.stop, name="grid_stop"),
    path("resume/", grid.resume, name="grid_resume"),
    path("blind/", grid.judge_blind, name="grid_blind"),
    path("result/", grid.result, name="grid_result"),
    path("csv/", grid.csv, name="grid_csv"),
    path("columns/<uuid:variant_id>/", include(_variant)),
    path("rows/<int:row>/<slug:cell_key>/", grid_parts.cell, name="grid_cell"),
    path("rows/<int:row>/<slug:cell_key>/files/<slug:sha256>/", grid_parts.cell_file, name="grid_file"),
]

urlpatterns = [path("experiments/<uuid:experiment_id>/", include(_experiment))]
