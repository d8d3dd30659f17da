// A change to the setup that waits in the draft for the next message: its dialog, and its rule in the thread.
import { openDialog } from "../lib/dialog.js";
import { element } from "../lib/elements.js";
import { announce, delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { loadStyles } from "../lib/styles.js";
import { place } from "../place/place.js";
import { scrollTo } from "../thread/scroll.js";
import { discardDraft, isChanged, saveDraft } from "./drafts.js";
import { showFailure, showProblem } from "./notice.js";

const composer = document.getElementById("composer");
const dialog = document.getElementById("dialog");
const styles = loadStyles("setup-mark");

const pending = () => composer.elements.setup?.value ?? "";
const subject = () => JSON.stringify([pending(), place().conversation, place().ends]);

function post(route, form) {
  const body = new URLSearchParams(form && new FormData(form));
  for (const name of ["parent", "turns", "setup", "model", "other_model"])
    body.set(name, composer.elements[name]?.value ?? "");
  body.delete("csrfmiddlewaretoken");
  return request(`${place().base}setup/${route}`, { method: "POST", body });
}

function answerIn(html) {
  return element("template", { innerHTML: html }).content.firstElementChild;
}

function keep(change) {
  composer.elements.setup.value = change;
  saveDraft(composer);
  draw();
  announce("draft:restored");
}

function iconButton(icon, label, onclick) {
  const button = element("button", { className: "icon-button", ariaLabel: label, title: label, onclick });
  button.dataset.icon = icon;
  return button;
}

const body = element("div", {});
const rule = element(
  "div",
  { id: "next-setup" },
  body,
  iconButton("pencil", "Edit the change to the setup", () => open()),
  iconButton("x", "Remove the change to the setup", () => {
    keep("");
    composer.elements.text.focus();
  }),
);
const tools = element("span", { id: "pending-tools" });

// What the rule is about, with its markup, and what the server was last asked.
let shown = {};
let asked = null;

function draw() {
  const isShown = shown.subject === subject() && shown.html;
  if (!isShown) for (const each of [rule, tools]) each.remove();
  else if (!rule.isConnected) document.getElementById("thread").append(rule);
  if (isShown && !tools.isConnected && tools.firstChild) document.getElementById("tools").after(tools);
}

function show(about, content, { planned = "", budget = "" } = {}, buttons = []) {
  const html = content?.outerHTML;
  // An open difference stays open.
  if (html !== shown.html) body.replaceChildren(content ?? "");
  shown = { subject: about, html };
  Object.assign(rule.dataset, { planned, budget });
  tools.replaceChildren(...buttons);
  tools.remove();
  draw();
  announce("draft:restored");
}

// The context ring needs its figures for the chosen model, and both follow the conversation's changes.
async function update() {
  draw();
  const [about, question] = [subject(), pending() && subject() + composer.elements.model.value];
  if (question === asked) return;
  asked = question;
  if (!question) return;
  try {
    const [answer] = await Promise.all([post("pending/").then(answerIn), styles]);
    const buttons = answer.querySelector("template")?.content.children;
    if (question === asked) show(about, answer.querySelector(".setup-mark"), answer.dataset, buttons);
  } catch ({ message }) {
    // It would still go with the message, so it must not be out of sight.
    const textContent = `A change to the setup waits for your next message. ${message}`;
    if (question === asked) show(about, element("p", { className: "message message--warning", textContent }));
  }
}

function updateAfresh() {
  asked = null;
  update();
}

// What was changed in the conversation's settings before "Change this branch alone" was meant for the branch.
function editsIn(form) {
  const changed = [...(form?.elements ?? [])].filter((each) => each.name && isChanged(each));
  const values = changed.length ? new FormData(form) : null;
  return Object.fromEntries(
    changed.map(({ name }) => [name, name === "tools" ? values.getAll(name) : values.get(name)]),
  );
}

async function open() {
  const settings = dialog.open ? dialog.querySelector("#settings-form") : null;
  const asksAbout = subject();
  try {
    const [html, { fillSetup }] = await Promise.all([post(""), import("./setup-fields.js")]);
    // Its person may have left meanwhile, or typed more.
    if (asksAbout !== subject() || (settings && !dialog.open)) return;
    const edits = editsIn(settings);
    await openDialog(null, html);
    fillSetup(dialog.querySelector("[data-setup-fields]"), edits);
    discardDraft(settings?.dataset.draft);
    dialog.querySelector("textarea").focus();
  } catch (error) {
    if (settings) showProblem(settings, error.message);
    else showFailure(error);
  }
}

async function apply(form) {
  if (!form.reportValidity()) return;
  const { draftKey } = place();
  try {
    const answer = answerIn(await post("pending/", form));
    // Back closes the dialog, and the change was not meant for wherever that leads.
    if (!dialog.open || !form.isConnected) return;
    if (draftKey !== place().draftKey) return apply(form);
    keep(answer.dataset.change);
    discardDraft(form.dataset.draft);
    dialog.close();
    composer.elements.text.focus();
    scrollTo({});
  } catch ({ message }) {
    showProblem(form, message);
  }
}

export function press(button) {
  return button.dataset.nextSetup === "apply" ? apply(button.form) : open();
}

// Before place/commands.js, which would post it as a command.
dialog.addEventListener("submit", (event) => {
  if (event.target.id !== "next-setup-form") return;
  event.preventDefault();
  apply(event.target);
});

on("htmx:after:swap", ({ ctx }) => {
  const warning = ctx.target === dialog && dialog.querySelector("[data-if-pending]");
  if (warning) warning.hidden = !rule.isConnected;
});
delegate("change", "#composer-model", update);
on("draft:restored", update);
on("conversation:changed", updateAfresh);
on("place:changed", updateAfresh);
on("server:reached", () => body.querySelector(".message") && updateAfresh());
update();
