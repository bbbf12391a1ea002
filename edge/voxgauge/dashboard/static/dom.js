// Everything from a device reaches the page through these, and so stays text.

export const $ = (id) => document.getElementById(id);

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// A screen reader repeats a live region each time it is written, even unchanged.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function setIcon(parent, name) {
  parent.querySelector("use").setAttribute("href", `#icon-${name}`);
}

// Rewriting an open list would close it.
export function setOptions(select, names, chosen) {
  if (JSON.stringify([...select.options].map((each) => each.value)) !== JSON.stringify(names)) {
    select.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  if (select.value !== chosen) select.value = chosen;
}

export function table(header, rows) {
  const result = element("table");
  result.createTHead().insertRow().append(...header.map((text) => element("th", text)));
  const body = result.createTBody();
  for (const [name, ...cells] of rows) {
    const first = Object.assign(element("th", name), { scope: "row" });
    body.insertRow().append(first, ...cells.map((text) => element("td", text)));
  }
  return result;
}

export const text = (value) => (typeof value === "string" ? value : "");

export function number(value, decimals = 0) {
  if (!Number.isFinite(value)) return "–";
  // Python rounds an exact half to the even digit, and a result must read the same in the history.
  const half = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const rounded = half ? (2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals : value;
  return rounded.toFixed(decimals).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
}

// A message of the monitor's, which may be only a clause.
export const sentence = (clause) => text(clause).replace(/^./, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&.");

export function say(node, message, failed = false) {
  Object.assign(node, { textContent: failed ? sentence(message) : message, className: failed ? "problem" : "success" });
}

export function duration(seconds) {
  if (seconds < 90) return `${number(seconds)} s`;
  return seconds < 5400 ? `${number(seconds / 60)} min` : `${number(seconds / 3600, 1)} h`;
}

const BOUNCE_MS = 800;
const BOUNCE_PX = 90;

// With a tremor one press can land twice: on the same control, or on the one that took its place.
export function ignoreBounces() {
  let last = null;
  const guard = (event) => {
    const control = event.target.closest("button, a, summary, [type=checkbox]");
    if (!control || !event.isTrusted || control.closest("[data-quick]")) return;
    const { timeStamp, clientX: x, clientY: y } = event;
    const near = last && (control === last.control || (event.detail && Math.hypot(x - last.x, y - last.y) < BOUNCE_PX));
    if (near && timeStamp - last.timeStamp < BOUNCE_MS) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = { control, timeStamp, x, y };
    }
  };
  addEventListener("click", guard, { capture: true });
}

export function onPress(button, action) {
  button.addEventListener("click", () => action());
}

export function confirmed(question, agreement) {
  const dialog = $("confirm");
  $("question").textContent = question;
  $("agree").textContent = agreement;
  dialog.returnValue = "no";
  dialog.showModal();
  // The second half of a double press must not answer the question.
  $("agree").disabled = true;
  setTimeout(() => ($("agree").disabled = false), BOUNCE_MS);
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

// Browsers can be set to refuse storage.
export function remembered(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The choice then lasts until the page is closed.
  }
}

export const get = (path, query) => ask(path, query);
export const post = (path, query, body) => ask(path, query, { method: "POST", body });

async function ask(path, query, options) {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, options).catch(() => {
    throw new Error("The monitor cannot be reached.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// Downloads a response, and resolves to its file's name.
export async function save(response) {
  const [, encoded, plain] = response.headers.get("Content-Disposition").match(/filename\*=UTF-8''(.*)|filename="(.*)"/);
  const name = plain ?? decodeURIComponent(encoded);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}
