from django.urls import include, path

from conversations.views import experiment_list, launching

_experiment = [
    path("variant/", launching.add_variant, name="add_variant"),
    path("variant/estimate/", launching.estimate_variant, name="estimate_variant"),
    path("columns/<uuid:variant_id>/preset/", experiment_list.save_as_preset, name="column_preset"),
    path("title/", experiment_list.rename, name="rename_experiment"),
    path("delete/", experiment_list.delete, name="delete_experiment"),
]

urlpatterns = [
    path("turns/<uuid:turn_id>/experiment/", launching.launch, name="launch"),
    path("turns/<uuid:turn_id>/experiment/estimate/", launching.estimate_launch, name="estimate_launch"),
    path("c/<uuid:conversation_id>/experiments/", experiment_list.show, name="experiments"),
    path("experiments/<uuid:experiment_id>/", include(_experiment)),
]
