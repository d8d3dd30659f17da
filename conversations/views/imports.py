"""The import page, and the steps of its upload."""

from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from conversations.actions.imports import uploads
from conversations.background import import_process
from conversations.forms.moving import ChosenFiles
from conversations.forms.reading import read
from conversations.http.guards import UserRequest, signed_in
from conversations.models import ErasedImport, Import
from conversations.presenters.imports import ImportView
from conversations.queries import access


@signed_in("GET", "POST", takes="import")
def page(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        chosen = read(ChosenFiles, request.POST)
        job = uploads.begin(request.user, chosen.files, with_erased=chosen.with_erased)
        return JsonResponse({"url": reverse("import_state", args=[job.id]), "chunkBytes": job.chunk_bytes})
    latest = request.user.imports.exclude(status=Import.Status.UPLOADING).first()
    has_erased = ErasedImport.objects.filter(owner=request.user).exists()
    return render(
        request, "imports/page.html", {"view": latest and ImportView(latest), "has_erased": has_erased}
    )


@signed_in("POST", takes="import")
def chunk(request: UserRequest, import_id: UUID, number: int) -> HttpResponse:
    uploads.add_chunk(request.user, import_id, number, request.body)
    return HttpResponse(status=204)


@signed_in("GET", "POST", "DELETE")
def state(request: UserRequest, import_id: UUID) -> HttpResponse:
    """Posting starts it, and deleting stops it."""
    if request.method == "POST":
        uploads.mark_running(request.user, import_id)
        import_process.start(import_id)
    elif request.method == "DELETE":
        uploads.request_stop(request.user, import_id)
    view = ImportView(access.own_import(request.user, import_id))
    return render(request, "imports/_state.html", {"view": view})
