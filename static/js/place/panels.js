// Shows and hides the map and the sidebar, and on a narrow screen opens them as drawers over the chat.
import { delegate, on } from "../lib/events.js";
import { keepCookie, STORED } from "../lib/site.js";
import { place } from "./place.js";

const MAP_HIDDEN = `${STORED}map-hidden`;
const { body } = document;
const chat = document.querySelector("main");

const panel = (name) => document.getElementById(name);
const isDrawer = (name) => getComputedStyle(panel(name)).position === "fixed";

function focusOpener(name) {
  chat.querySelector(`[data-toggle=${name}]`)?.focus();
}

function focusPanel(name) {
  panel(name)
    .querySelector(name === "branches" ? "#map" : "[data-toggle]")
    .focus();
}

function openDrawer(name) {
  body.dataset.drawer = name;
  chat.inert = true;
  focusPanel(name);
}

export function closeDrawer() {
  const name = body.dataset.drawer;
  if (!name) return;
  delete body.dataset.drawer;
  chat.inert = false;
  focusOpener(name);
}

// Until someone has chosen, the map appears with a conversation's first fork.
function showMapIfWanted() {
  const chosen = JSON.parse(localStorage.getItem(MAP_HIDDEN));
  const isBranched = chat.querySelector("[data-branched]") !== null;
  body.classList.toggle("map-hidden", chosen ?? !isBranched);
  body.classList.toggle("no-map", !place().conversation || Boolean(place().grid));
}

function toggleMap() {
  const isHidden = body.classList.toggle("map-hidden");
  localStorage.setItem(MAP_HIDDEN, isHidden);
  (isHidden ? focusOpener : focusPanel)("branches");
}

// In a cookie, so that the server draws the next page in the same way.
function toggleSidebar() {
  const isHidden = body.classList.toggle("sidebar-hidden");
  keepCookie("coppice_sidebar", isHidden ? "hidden" : "shown");
  (isHidden ? focusOpener : focusPanel)("sidebar");
}

export function showSidebar() {
  if (!panel("sidebar").checkVisibility()) isDrawer("sidebar") ? openDrawer("sidebar") : toggleSidebar();
}

delegate("click", "[data-toggle]", ({ dataset: { toggle } }) => {
  if (!isDrawer(toggle)) (toggle === "sidebar" ? toggleSidebar : toggleMap)();
  else if (body.dataset.drawer) closeDrawer();
  else openDrawer(toggle);
});

delegate("click", "a[data-visit], .backdrop", closeDrawer);
on("map:opened", closeDrawer);
on("place:leaving", closeDrawer);
on("search:opened", closeDrawer);
// A drawer would cover these.
on("notice:shown", closeDrawer);
on("htmx:after:settle", ({ task }) => task.target.id === "undo" && closeDrawer());
on("place:changed", showMapIfWanted);
on("conversation:changed", showMapIfWanted);
addEventListener("resize", () => body.dataset.drawer && !isDrawer(body.dataset.drawer) && closeDrawer());
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector("dialog[open], .menu:popover-open")) closeDrawer();
});
