// The dialog that starts an experiment: its models, and a card for each setup.
//
// Two hidden inputs list the models and the cards, so the whole dialog is an ordinary draft.
import { borrowDraft, shownDraft } from "../composer/draft-store.js";
import { isTouched, restoreDraft, unfold } from "../composer/drafts.js";
import { fillSetup, setupIn } from "../composer/setup-fields.js";
import { element } from "../lib/elements.js";
import { delegate } from "../lib/events.js";
import { isComposing } from "../lib/keys.js";
import { loadStyles } from "../lib/styles.js";
import { keepEstimate } from "./estimate.js";
import { describeFolded } from "./folded.js";
import "./keys.js";

const PATTERN = "card-KEY-";
const IN_A_NAME = /^card-(\d+)-/;

const listIn = (input) => JSON.parse(input.value || "[]");
const cardOf = (form, key) => form.querySelector(`[data-card="${key}"]`);
const fieldsOf = (card) => card.querySelector("[data-setup-fields]");
const nameOf = (card) => card.querySelector(".launch__name");
const counted = (number, what) => `${number} ${what}${number === 1 ? "" : "s"}`;
const waitingChange = () => document.getElementById("composer").elements.setup?.value;

function change(input, edit) {
  input.value = JSON.stringify(edit(listIn(input)));
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function makeCard(form, key) {
  const card = form.querySelector("template").content.firstElementChild.cloneNode(true);
  card.dataset.card = key;
  for (const attribute of ["id", "name", "for"])
    for (const each of card.querySelectorAll(`[${attribute}^="${PATTERN}"]`))
      each.setAttribute(attribute, each.getAttribute(attribute).replace(PATTERN, `card-${key}-`));
  form.querySelector(".launch__cards").append(card);
  return card;
}

function drawModels(form, models) {
  const list = form.querySelector(".also__chosen");
  const options = [...form.querySelector("#launch-model").options];
  for (const option of options) option.disabled = models.includes(option.value);
  if (list.dataset.drawn === models.join()) return;
  list.dataset.drawn = models.join();
  const labels = models.map((name) => options.find(({ value }) => value === name)?.text ?? name);
  const chips = models.map((name, index) => {
    const isTwin = labels.filter((label) => label === labels[index]).length > 1;
    const label = isTwin ? name : labels[index];
    const about = { type: "button", className: "button", value: name, title: name };
    const chip = element("button", about, element("span", { className: "clip" }, label));
    chip.ariaLabel = `Remove ${label}`;
    chip.dataset.icon = "x";
    return chip;
  });
  list.replaceChildren(...chips);
}

function drawCards(form, keys) {
  const cards = [...form.querySelectorAll("[data-card]")];
  for (const card of cards) {
    const number = keys.indexOf(Number(card.dataset.card)) + 1;
    card.hidden = card.disabled = !number;
    card.ariaLabel = `Setup ${number}`;
    card.querySelector(".launch__number").textContent = number;
    card.querySelector("[data-removes]").hidden = keys.length < 2;
    describeFolded(fieldsOf(card));
  }
  // One that was removed keeps its words until the dialog ends.
  const removed = cards.filter((card) => card.hidden).length;
  const undo = form.querySelector("[data-brings-back]");
  undo.hidden = !removed;
  undo.textContent = `Bring back ${counted(removed, "removed setup")}`;
}

function draw(form) {
  const [models, keys] = [listIn(form.elements.models), listIn(form.elements.cards)];
  drawModels(form, models);
  drawCards(form, keys);
  const most = Number(form.dataset.most);
  const full = { model: (models.length + 1) * keys.length > most };
  full.setup = Math.max(models.length, 1) * (keys.length + 1) > most;
  for (const [kind, isFull] of Object.entries(full))
    for (const control of form.querySelectorAll(`[data-adds=${kind}] :is(button, select)`))
      control.disabled = isFull && !control.matches("[data-brings-back]");
  const variants = counted(models.length * keys.length, "variant");
  const sum = `${counted(models.length, "model")} × ${counted(keys.length, "setup")} = ${variants}`;
  const noRoom = Object.keys(full).filter((kind) => full[kind]);
  form.querySelector("[data-sum]").textContent =
    `${sum}, of at most ${most}.${noRoom.length ? ` There is no room for another ${noRoom.join(" or ")}.` : ""}`;
}

function addCard(form, values, name = "") {
  const key = Math.max(...[...form.querySelectorAll("[data-card]")].map(({ dataset }) => dataset.card)) + 1;
  const card = makeCard(form, key);
  nameOf(card).value = name;
  change(form.elements.cards, (keys) => [...keys, key]);
  fillSetup(fieldsOf(card), values);
  const prompt = card.querySelector("textarea");
  prompt.focus();
  prompt.setSelectionRange(prompt.value.length, prompt.value.length);
  card.scrollIntoView({ block: "nearest" });
}

function addModel(form, name) {
  change(form.elements.models, (names) => [...new Set([...names, name])]);
  const select = form.querySelector("#launch-model");
  select.value = "-";
  (select.disabled ? form.querySelector(".also__chosen :last-child") : select).focus();
}

export async function start(form) {
  await Promise.all(["launch", "setup-fields"].map(loadStyles));
  borrowDraft(form.dataset.draft);
  const draft = shownDraft(form.dataset.draft) ?? {};
  const typedIn = Object.keys(draft).map((name) => Number(name.match(IN_A_NAME)?.[1]));
  const keys = new Set([...JSON.parse(draft.cards ?? form.elements.cards.value), ...typedIn.filter(Boolean)]);
  for (const key of [...keys].sort((a, b) => a - b)) makeCard(form, key);
  restoreDraft(form);
  form.querySelector("[data-unsaved]").hidden = !isTouched(form);
  form.querySelector("[data-takes-waiting]").hidden = !waitingChange();
  draw(form);
  form.addEventListener("input", () => draw(form));
  form.addEventListener("invalid", ({ target }) => unfold(target), { capture: true });
  keepEstimate(form)();
  const first = form.querySelector("[name=start]:checked").closest("label");
  requestAnimationFrame(() => first.parentElement.scrollTo(0, first.offsetTop - first.offsetHeight));
}

delegate("change", "#launch-model", ({ form, value }) => value && addModel(form, value));
delegate("change", "#launch-other", (input) => {
  if (input.value.trim()) addModel(input.form, input.value.trim());
  input.value = "";
});

delegate("click", "#launch .also__chosen button", ({ form, value }, { detail }) => {
  // The next one has slid under the pointer.
  if (detail > 1) return;
  change(form.elements.models, (names) => names.filter((name) => name !== value));
  form.querySelector("#launch-model").focus();
});

delegate("click", "#launch [data-copies]", ({ form }, { detail }) => {
  if (detail < 2) addCard(form, setupIn(fieldsOf(cardOf(form, listIn(form.elements.cards).at(-1)))));
});

// A new card starts as the branch's setup, which is what the change was made to.
delegate("click", "#launch [data-takes-waiting]", (button) => {
  const { reset = [], ...values } = JSON.parse(waitingChange() || "{}");
  const base = JSON.parse(fieldsOf(button.form).dataset.base);
  button.hidden = true;
  addCard(button.form, { ...values, ...Object.fromEntries(reset.map((name) => [name, base[name]])) });
});

delegate("change", "#launch-preset", (select) => {
  const { dataset, text } = select.selectedOptions[0];
  select.value = "";
  addCard(select.form, JSON.parse(dataset.values), text);
});

delegate("click", "#launch [data-removes]", (button, { detail }) => {
  if (detail > 1) return;
  const key = Number(button.closest("[data-card]").dataset.card);
  change(button.form.elements.cards, (keys) => keys.filter((each) => each !== key));
  button.form.querySelector("[data-brings-back]").focus();
});

delegate("click", "#launch [data-brings-back]", ({ form }) => {
  const cards = [...form.querySelectorAll("[data-card]")];
  const first = cards.find((card) => card.hidden);
  change(form.elements.cards, () => cards.map(({ dataset }) => Number(dataset.card)));
  nameOf(first).focus();
});

// In a closed menu an arrow chooses at once, which here would add each entry that it passed.
delegate("keydown", "#launch-model, #launch-preset", (select, event) => {
  if (!["ArrowDown", "ArrowUp"].includes(event.key) || !select.showPicker) return;
  event.preventDefault();
  select.showPicker();
});

// If it must be asked again, it opens at the same prompt.
delegate("change", "#launch [name=start]", ({ form, value }) => {
  form.dataset.asksAgain = `${form.getAttribute("action")}?start=${value}`;
});

// Enter in a name must not spend money before the other setups are written.
delegate("keydown", "#launch input", (field, event) => {
  if (event.key !== "Enter" || isComposing(event) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (field.matches(".launch__name")) field.closest("[data-card]").querySelector("textarea").focus();
  else if (field.id === "launch-other") field.dispatchEvent(new Event("change", { bubbles: true }));
});
