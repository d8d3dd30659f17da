// The dialog that searches every model, for whichever picker opened it.
import { delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { isComposing } from "../lib/keys.js";
import { askAlso } from "./also.js";
import { ensureOption, fetchModels } from "./model-options.js";

const PAUSE_MS = 100;
const STOPS = "input, [data-choose], [data-more]";

const finder = document.getElementById("model-finder");
const words = finder.querySelector("input");
const status = finder.querySelector("[role=status]");
const list = finder.querySelector(".search__hits");

// By id, since the picker can be drawn again while the dialog is open.
let pickerId = null;
let searching = null;
let searchedFor = null;
let timer = null;

const picker = () => document.getElementById(pickerId);
const alsoOf = (select) => select.form.querySelector(".also");
const nameOf = (button) => button.closest("li").dataset.name;

function search(more = {}) {
  clearTimeout(timer);
  searchedFor = words.value;
  const mine = fetchModels({ q: words.value, ...more }).then(
    (found) => mine === searching && show(found.dataset.count, found),
    (error) => mine === searching && show(error.message),
  );
  searching = mine;
  return mine;
}

function show(said, ...found) {
  status.textContent = said;
  list.replaceChildren(...found);
  for (const button of list.querySelectorAll("[data-choose]"))
    button.ariaCurrent = nameOf(button) === picker()?.value ? "true" : null;
}

async function chooseFirst() {
  // The list may still be that of earlier words.
  await (searchedFor === words.value ? searching : search());
  if (finder.open && searchedFor === words.value) list.querySelector("[data-choose]")?.click();
}

export function findFor(select, isEntered) {
  pickerId = select.id;
  show("");
  finder.toggleAttribute("data-asks-several", Boolean(alsoOf(select)));
  search();
  if (isEntered) chooseFirst();
}

words.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(search, PAUSE_MS);
});

words.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || isComposing(event)) return;
  event.preventDefault();
  chooseFirst();
});

finder.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [...finder.querySelectorAll(STOPS)];
  const at = stops.indexOf(event.target.closest("li")?.querySelector(STOPS) ?? event.target);
  stops.at((Math.max(at, 0) + step) % stops.length).focus();
});

delegate("click", "#model-finder [data-choose]", (button) => {
  const select = picker();
  finder.close();
  if (!select) return;
  const described = button.closest("li").querySelector("template").content.firstElementChild;
  ensureOption(select, nameOf(button), described);
  select.value = nameOf(button);
  select.focus();
  for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
});

delegate("click", "#model-finder [data-also]", (button) => {
  finder.close();
  if (picker()) askAlso(alsoOf(picker()), nameOf(button));
});

delegate("click", "#model-finder [data-favour]", async (button) => {
  const favourite = button.ariaPressed !== "true";
  try {
    const body = new URLSearchParams({ model: nameOf(button), favourite });
    await request(finder.dataset.favourUrl, { method: "POST", body });
    button.ariaPressed = favourite;
  } catch (error) {
    status.textContent = error.message;
  }
});

delegate("click", "#model-finder [data-more]", async ({ dataset }) => {
  const shown = list.querySelectorAll("li").length;
  await search({ size: dataset.more });
  list.querySelectorAll("[data-choose]")[shown]?.focus();
});

delegate("click", "[data-close-finder]", () => finder.close());
on("place:leaving", () => finder.close());
