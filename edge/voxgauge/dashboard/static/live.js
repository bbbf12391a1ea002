// The connection to the server, and the latest word from each device.

const SILENCE_MS = 10_000;
const RETRY_MS = 1500;
const ANSWER_MS = 5000;
const MOST_MODELS = 16;
const MOST_TRIALS = 5000;

export const live = {
  connected: null, // Null until the first attempt has ended.
  broker: null,
  onlyDevice: undefined, // A monitor's own dashboard names it. Null means every device.
  clockAheadMs: 0, // Of the server's clock.
  devices: new Map(),
};

let socket;
const unanswered = new Map();

export function connect(onChange) {
  const address = new URL("live", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  socket = new WebSocket(address);
  let watchdog = setTimeout(lose, SILENCE_MS);
  socket.onclose = lose;
  socket.onmessage = (message) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE_MS);
    live.connected = true;
    const event = JSON.parse(message.data);
    take(event);
    onChange(event);
  };

  async function lose() {
    clearTimeout(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    Object.assign(live, { connected: false, broker: null });
    onChange({});
    setTimeout(() => connect(onChange), RETRY_MS);
    // A WebSocket is not told why it was refused.
    const page = await fetch("./", { signal: AbortSignal.timeout(RETRY_MS) }).catch(() => null);
    if (page?.status === 401) location.reload();
  }
}

// Resolves when the device has answered.
export function command(device, action, fields = {}) {
  const id = `page-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  return new Promise((resolve, reject) => {
    unanswered.set(id, { resolve, reject });
    setTimeout(() => {
      unanswered.delete(id);
      reject(new Error("The monitor did not answer. Check that it is running, and try again."));
    }, ANSWER_MS);
    if (socket.readyState === WebSocket.OPEN) {
      socket.send(JSON.stringify({ device, command: { action, id, ...fields } }));
    }
  });
}

export const modelsOf = (device) => [...new Set([...Object.keys(device.health?.models ?? {}), ...device.scores.keys()])];

export const isHearing = (device, model) => device.health?.model_kinds?.[model] === "hearing";

export function onlyHearing(device) {
  const models = modelsOf(device);
  return models.length > 0 && models.every((model) => isHearing(device, model));
}

export function blankDevice() {
  return { scores: new Map(), trials: new Map() };
}

function take({ kind, device: name, data }) {
  if (kind === "clock") {
    live.clockAheadMs = 1000 * data - Date.now();
  } else if (kind === "refused") {
    for (const { reject } of unanswered.values()) reject(new Error(`Not sent: ${data}`));
  } else if (kind === "broker") {
    Object.assign(live, { broker: data, onlyDevice: name });
    // Only what the broker sends again is still true.
    if (data.direct) return;
    for (const [each, { trials }] of live.devices) live.devices.set(each, { ...blankDevice(), trials });
  } else if (data !== null) {
    if (!live.devices.has(name)) live.devices.set(name, blankDevice());
    note(live.devices.get(name), kind, data);
  }
}

function note(device, kind, data) {
  const heard = { ...data, at: performance.now() };
  if (kind === "score") {
    keep(device.scores, String(data.model), heard, MOST_MODELS);
    if (!data.hearing_loss) device.voice = heard;
  } else if (kind === "unscored") {
    device.unscored = device.voice = heard;
  } else if (kind === "summary") {
    if (data.kind === "session") keep(device.trials, data.id, data, MOST_TRIALS);
  } else {
    if (kind === "session" && data.session !== device.session?.session) {
      for (const score of device.scores.values()) score.session_speech_s = null;
    }
    device[kind] = data;
    const asked = kind === "session" && unanswered.get(data.id);
    if (asked) data.error ? asked.reject(new Error(data.error)) : asked.resolve();
  }
  if (heard.longest_vowel_s) device.vowel = heard.longest_vowel_s;
}

function keep(map, key, value, most) {
  map.set(key, value);
  if (map.size > most) map.delete(map.keys().next().value);
}
