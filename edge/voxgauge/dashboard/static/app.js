// Chooses the view, and redraws when something changes. The address chooses the device.

import { $, ignoreBounces, onPress, sentence, setIcon, setText } from "./dom.js";
import { drawHealth } from "./health.js";
import { drawHistory, startHistory } from "./history.js";
import { blankDevice, command, connect, live, modelsOf, onlyHearing } from "./live.js";
import { drawOverview, startOverview } from "./overview.js";
import { drawPlan, startPlan } from "./plan.js";
import { drawPractice, startPractice } from "./practice.js";
import { drawRecordings, startRecordings } from "./recordings.js";
import { drawSetup, startSetup } from "./setup.js";
import { drawSign, reachable } from "./sign.js";
import { drawTrials, startTrials } from "./trials.js";

const ofSpeaker = (device) => !onlyHearing(device);
// The first that a device has is where its page opens.
const VIEWS = new Map([
  ["overview", { start: startOverview, draw: drawOverview }],
  ["practice", { start: startPractice, draw: drawPractice, has: ofSpeaker }],
  ["trials", { start: startTrials, draw: drawTrials, has: (device) => modelsOf(device, "hearing").length > 0 }],
  ["history", { start: startHistory, draw: drawHistory, has: ofSpeaker }],
  ["recordings", { start: startRecordings, draw: drawRecordings, has: ofSpeaker }],
  ["plan", { start: startPlan, draw: drawPlan, has: ofSpeaker }],
  ["setup", { start: startSetup, draw: drawSetup, has: ofSpeaker }],
  ["health", { draw: drawHealth, has: () => true }],
]);
// Scores go stale and the timer runs, with no message to say so.
const TICK_MS = 500;

let drawing = false;

const page = {
  get name() {
    return live.name;
  },
  get device() {
    return live.devices.get(live.name) ?? blankDevice();
  },
  get views() {
    if (!live.name) return live.hub ? ["overview"] : [];
    return [...VIEWS.keys()].filter((view) => VIEWS.get(view).has?.(this.device));
  },
  get view() {
    const { views } = this;
    return views.find((view) => `#${view}` === location.hash) ?? views[0];
  },
  get rig() {
    return this.view === "trials" || onlyHearing(this.device);
  },
  get model() {
    return modelsOf(this.device, this.rig ? "hearing" : "speech")[0];
  },
  // Resolves to the device's answer. A refusal is shown, and gives null.
  async send(action, fields) {
    this.notify("");
    try {
      return await command(action, fields);
    } catch (error) {
      this.notify(error.message);
      return null;
    }
  },
  async start(fields) {
    if (this.device.session?.state === "muted" && !(await this.send("unmute"))) return null;
    return this.send("start", fields);
  },
  notify(message) {
    setText($("notice"), sentence(message));
    $("notice").hidden = !message;
  },
  draw() {
    if (!drawing) requestAnimationFrame(draw);
    drawing = true;
  },
};

function draw() {
  drawing = false;
  const { device, view, views } = page;
  document.body.dataset.showing = view ?? "";
  document.body.classList.toggle("rig", page.rig);
  for (const each of document.querySelectorAll("[data-view]")) each.hidden = each.dataset.view !== view;
  for (const link of document.querySelectorAll("nav a")) {
    link.hidden = !views.includes(link.hash.slice(1));
    const section = view === "recordings" && link.closest("header") ? "history" : view;
    link.setAttribute("aria-current", link.hash === `#${section}` ? "page" : "false");
  }
  $("whose").hidden = !(live.hub && live.name);
  setText($("device"), live.name ?? "");
  for (const button of document.querySelectorAll("[data-mute]")) {
    button.disabled = !reachable(device);
    const muted = device.session?.state === "muted";
    setText(button.lastChild, muted ? "Unmute" : "Mute");
    setIcon(button, muted ? "microphone" : "muted");
  }
  drawSign(device);
  VIEWS.get(view)?.draw(page);
}

ignoreBounces();
for (const button of document.querySelectorAll("[data-mute]")) {
  onPress(button, () => page.send(page.device.session.state === "muted" ? "unmute" : "mute"));
}
for (const { start } of VIEWS.values()) start?.(page);
addEventListener("hashchange", () => {
  page.notify("");
  scrollTo(0, 0);
  page.draw();
});
$("notice").addEventListener("click", () => page.notify(""));
// The bar of buttons covers the foot of the page, and its height follows the size of the text.
const bars = [...document.querySelectorAll(".controls")];
const barWatcher = new ResizeObserver(() => {
  document.documentElement.style.setProperty("--bar", `${Math.max(...bars.map((bar) => bar.offsetHeight))}px`);
});
for (const bar of bars) barWatcher.observe(bar);
setInterval(page.draw, TICK_MS);
connect(page.draw);
draw();
