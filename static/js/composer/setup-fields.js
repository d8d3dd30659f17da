// The five fields of a setup: filling them in from a preset, and going back to the conversation's.
import { delegate } from "../lib/events.js";

const controlsOf = (field) =>
  [...field.querySelectorAll("[name]")].filter((each) => !each.closest(".setup-fields__own"));

function read(field) {
  const controls = controlsOf(field);
  if (field.dataset.field !== "tools") return controls[0].value;
  return controls.filter((box) => box.checked).map((box) => box.value);
}

function write(field, value) {
  const controls = controlsOf(field);
  for (const control of controls) {
    if (control.type === "checkbox") control.checked = value.includes(control.value);
    else control.value = value ?? "";
  }
  // For drafts and estimates.
  for (const type of ["input", "change"]) controls[0].dispatchEvent(new Event(type, { bubbles: true }));
}

export function setupIn(holder) {
  const fields = [...holder.querySelectorAll("[data-field]")];
  return Object.fromEntries(fields.map((field) => [field.dataset.field, read(field)]));
}

// `holder` is the element with `data-setup-fields`. A field that `values` does not name stays as it is.
export function fillSetup(holder, values) {
  for (const field of holder.querySelectorAll("[data-field]"))
    if (field.dataset.field in values) write(field, values[field.dataset.field]);
  const ticked = read(holder.querySelector("[data-field=tools]"));
  const missing = (values.tools ?? []).filter((name) => !ticked.includes(name));
  holder.querySelector("[data-remark]").textContent = missing.length
    ? `Not on offer, and so left out: ${missing.join(", ")}.`
    : "";
}

delegate("change", "[data-fills]", (select) => {
  fillSetup(select.closest("[data-setup-fields]"), JSON.parse(select.selectedOptions[0].dataset.values));
});

// What each field held before it was reset, which unticking brings back.
const replaced = new WeakMap();

delegate("change", "[data-resets]", (box) => {
  const [field, isReset] = [box.closest("[data-field]"), box.checked];
  if (isReset) replaced.set(field, read(field));
  const base = JSON.parse(field.closest("[data-setup-fields]").dataset.base);
  write(field, isReset ? base[box.value] : (replaced.get(field) ?? read(field)));
  box.checked = isReset;
});

delegate("input", "[data-setup-fields] [data-field]", (field, { target }) => {
  const box = field.querySelector("[data-resets]");
  if (box && controlsOf(field).includes(target)) box.checked = false;
});
