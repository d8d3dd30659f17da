// A picker's menu has only some of the models. Any other becomes an option when it is needed.
import { announce, delegate } from "../lib/events.js";
import { request } from "../lib/http.js";
import { isComposing } from "../lib/keys.js";
import { loadStyles } from "../lib/styles.js";

export async function fetchModels(query) {
  const conversation = document.getElementById("composer").elements.conversation.value;
  const { url } = document.getElementById("model-finder").dataset;
  const template = document.createElement("template");
  template.innerHTML = await request(`${url}?${new URLSearchParams({ ...query, conversation })}`);
  return template.content.firstElementChild;
}

// Without `described`, it stands under its name until the server has described it.
export function ensureOption(select, name, described) {
  if (!name || [...select.options].some(({ value }) => value === name)) return;
  const option = new Option(name, name);
  const describe = ({ text, dataset }) => {
    option.text = text;
    Object.assign(option.dataset, dataset);
  };
  select.prepend(option);
  if (described) return describe(described);
  fetchModels({ model: name })
    .then(describe)
    .then(() => announce("draft:restored"))
    // It can be sent all the same, and the page already says when the server is away.
    .catch(() => {});
}

// The dialog opens at once, and so takes what is typed while its script is on the way.
delegate("click", ".picker__find", async (button) => {
  const finder = document.getElementById("model-finder");
  let isEntered = false;
  finder.onkeydown = (event) => {
    isEntered = event.key === "Enter" && !isComposing(event);
  };
  finder.querySelector("input").value = "";
  finder.showModal();
  const [{ findFor }] = await Promise.all([
    import("./model-finder.js"),
    ...["search", "model-finder"].map(loadStyles),
  ]).catch((error) => {
    finder.close();
    throw error;
  });
  findFor(button.closest(".picker").querySelector("select"), isEntered);
});
