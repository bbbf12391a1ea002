// A part of the page that the server draws.

import { element, get, sentence } from "./dom.js";

const SETTLE_MS = 100;
const RETRY_MS = 5000;

// Returns a function to call at each drawing. It asks again when the query or the version changes.
export function fragment(holder, path, onShown) {
  let wanted = null;
  return async (query, version) => {
    const key = JSON.stringify([query, version]);
    if (key === wanted) return;
    wanted = key;
    if (!holder.children.length) holder.append(element("p", "Loading…", "note"));
    // On connecting, the messages that make up the version come one after another.
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    if (key !== wanted) return;
    let content;
    try {
      // The server's template escapes every label and name.
      content = document.createRange().createContextualFragment(await (await get(path, query)).text()).children;
    } catch (error) {
      content = [element("p", sentence(error.message), "problem")];
      setTimeout(() => (wanted = null), RETRY_MS);
    }
    if (key !== wanted) return;
    replace(holder, content);
    onShown();
  };
}

// Keeps the keyboard's place and the open sections.
function replace(holder, content) {
  const stops = () => [...holder.querySelectorAll("button, summary, a, [tabindex]")];
  const focused = stops().indexOf(document.activeElement);
  const open = [...holder.querySelectorAll("details")].map((each) => each.open);
  holder.replaceChildren(...content);
  holder.querySelectorAll("details").forEach((each, index) => (each.open = open[index]));
  stops()[focused]?.focus({ preventScroll: true });
}
