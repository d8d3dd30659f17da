"""The fields that each route reads, found from the OpenAPI file and from the views themselves."""

from inspect import unwrap

from django.urls import URLResolver, get_resolver
from pydantic import BaseModel

from conversations.api.routes import api
from conversations.forms.commands import Shown
from tests.review.routes import PAGE_PATHS

OPENAPI = api.get_openapi_schema()


def _views(resolver, namespace=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _views(entry, f"{entry.namespace}:" if entry.namespace else namespace)
        elif entry.name:
            yield namespace + entry.name, entry.callback


def _forms_read_by(view):
    function = unwrap(view)
    names = getattr(getattr(function, "__code__", None), "co_names", ())
    named = [function.__globals__.get(name) for name in names] + [Shown] * ("go" in names)
    models = [each for each in named if isinstance(each, type) and issubclass(each, BaseModel)]
    return [each for each in models if ".forms." in each.__module__ or each.__module__ == function.__module__]


PAGE_FORMS = {name: _forms_read_by(view) for name, view in _views(get_resolver()) if name in PAGE_PATHS}


def schemas_in(schema, name, document):
    """It and every schema below it, each with the name of the field that holds it."""
    if reference := schema.get("$ref"):
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        schema = target | schema
    yield name, schema
    for field, member in schema.get("properties", {}).items():
        yield from schemas_in(member, field, document)
    inner = [schema[key] for key in ("items", "contentSchema") if key in schema]
    for member in (*inner, *(each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ()))):
        yield from schemas_in(member, name, document)


def body_schemas(operation):
    for content in operation.get("requestBody", {}).get("content", {}).values():
        yield from schemas_in(content["schema"], "body", OPENAPI)


def query_schemas(operation):
    for parameter in operation.get("parameters", ()):
        if parameter["in"] == "query":
            yield from schemas_in(parameter["schema"], parameter["name"], OPENAPI)


def form_schemas(name):
    for form in PAGE_FORMS[name]:
        document = form.model_json_schema()
        yield from schemas_in(document, name, document)


def api_operations():
    for path, methods in OPENAPI["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), path, operation
