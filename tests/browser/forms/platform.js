// The behaviours that `webmcp/declarative` in web-platform-tests asks of a form's tool, in our own words.
//
// Each gets a new page with a form `f`, and gives whether the behaviour holds. An envelope that reports
// a failure counts as a rejection, and the `data` of one that is `ok` as the result.

const context = document.modelContext;
const f = document.forms[0];
const field = (name) => f.querySelector(`[name=${name}]`);
const pause = (milliseconds = 80) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const listed = async (name = "order") => (await context.getTools()).find((tool) => tool.name === name);
const parameter = (tool, name) => tool?.inputSchema.properties[name];

/** Whether the listed tool comes to pass a test. */
async function becomes(test, name) {
  for (let tries = 0; tries < 40; tries++) {
    await pause(40);
    if (test(await listed(name))) return true;
  }
  return false;
}

async function run(input = {}, options = {}) {
  let text;
  try {
    text = await context.executeTool(await listed(), input, options);
  } catch {
    return { rejected: true };
  }
  const envelope = text?.startsWith('{"status"') ? JSON.parse(text) : { data: text };
  return envelope.error ? { rejected: true } : { result: envelope.data };
}

function onSubmit(handler) {
  f.addEventListener("submit", handler);
}

function respond(makeAnswer = () => "done") {
  onSubmit((event) => {
    event.preventDefault();
    event.respondWith(Promise.resolve(makeAnswer(event)));
  });
}

function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error.name;
  }
}

/** Begin a call that waits for the person. */
async function waiting(options) {
  f.removeAttribute("toolautosubmit");
  await pause();
  const answer = run({ text: "a" }, options);
  await pause();
  return { answer };
}

function addForm(name, description) {
  const form = document.body.appendChild(document.createElement("form"));
  form.setAttribute("toolname", name);
  form.setAttribute("tooldescription", description);
  return form;
}

function countEvents(target) {
  const counts = { input: 0, change: 0 };
  for (const type in counts) target.addEventListener(type, () => counts[type]++);
  return counts;
}

const after = (change, test, name) => async () => (change(), becomes(test, name));
const refuses = (input, change) => async () => (change?.(), await pause(), (await run(input)).rejected === true);
const failsWith = (makeAnswer) => async () => (respond(makeAnswer), (await run()).rejected === true);

window.behaviours = {
  "the schema has types, descriptions and steps": async () =>
    JSON.stringify(parameter(await listed(), "count")) === '{"type":"number","multipleOf":1,"description":"How many"}',
  "a new title is listed": after(() => f.setAttribute("tooltitle", "New"), (tool) => tool?.title === "New"),
  "a removed title is empty": after(() => f.removeAttribute("tooltitle"), (tool) => tool?.title === ""),
  "a new description is listed": after(() => f.setAttribute("tooldescription", "New"), (tool) => tool?.description === "New"),
  "a new name is listed, and the old one is not": async () =>
    (await after(() => f.setAttribute("toolname", "other"), Boolean, "other")()) && !(await listed()),
  "removing the description removes the tool": after(() => f.removeAttribute("tooldescription"), (tool) => !tool),
  "restoring the description restores the tool": async () => {
    f.removeAttribute("tooldescription");
    await pause();
    return after(() => f.setAttribute("tooldescription", "Back"), (tool) => tool?.description === "Back")();
  },
  "removing the name removes the tool": after(() => f.removeAttribute("toolname"), (tool) => !tool),
  "a change of toolautosubmit is announced": async () => {
    let changes = 0;
    context.addEventListener("toolchange", () => changes++);
    return after(() => f.removeAttribute("toolautosubmit"), (tool) => tool && changes > 0)();
  },
  "an added control is listed": after(() => f.insertAdjacentHTML("beforeend", "<input name=more>"), (tool) => parameter(tool, "more")),
  "a removed control is not": after(() => field("text").remove(), (tool) => tool && !parameter(tool, "text")),
  "a control's new name is listed": after(() => (field("text").name = "words"), (tool) => parameter(tool, "words")),
  "a control's new type is listed": after(() => (field("text").type = "number"), (tool) => parameter(tool, "text")?.type === "number"),
  "a control that becomes required is listed so": after(() => (field("text").required = true), (tool) => tool?.inputSchema.required.includes("text")),
  "a parameter's new description is listed": after(
    () => field("text").setAttribute("toolparamdescription", "New"),
    (tool) => parameter(tool, "text")?.description === "New",
  ),
  "a new max is listed": after(() => (field("count").max = 5), (tool) => parameter(tool, "count")?.maximum === 5),
  "a select that becomes multiple takes a list": after(() => (field("size").multiple = true), (tool) => parameter(tool, "size")?.type === "array"),
  "a form that a script adds is listed": after(() => addForm("added", "Added"), Boolean, "added"),
  "a form that a script removes is not": after(() => f.remove(), (tool) => !tool),
  "a form in a document with no frame is not": async () => {
    new DOMParser().parseFromString("<form toolname=parsed tooldescription=Parsed></form>", "text/html");
    await pause();
    return !(await listed("parsed"));
  },
  "of two forms with one name, the first is listed": async () => {
    addForm("order", "Second");
    await pause();
    return (await listed()).description === "Order.";
  },
  "removing the second of them leaves the first": async () => {
    const second = addForm("order", "Second");
    await pause();
    return after(() => second.remove(), (tool) => tool?.description === "Order.")();
  },
  "a form does not replace a script's tool": async () => {
    await context.registerTool({ name: "taken", description: "The script's", execute() {} });
    addForm("taken", "The form's");
    await pause();
    return (await listed("taken")).description === "The script's";
  },
  "each changed control sends input and change": async () => {
    respond();
    const counts = countEvents(f);
    await run({ text: "a", count: 2, box: true, size: "2" });
    return counts.input === 4 && counts.change === 4;
  },
  "the same values again send no events": async () => {
    respond();
    const counts = countEvents(field("fruits"));
    for (const _ of [1, 2]) await run({ fruits: ["apple", "plum"] });
    return counts.input === 1 && counts.change === 1 && field("fruits").selectedOptions.length === 2;
  },
  "numbers and text stand for each other": async () => {
    respond(() => [field("text").value, field("count").value, field("box").checked, field("size").value].join());
    return (await run({ text: 12, count: "34", box: 1, size: 2 })).result === "12,34,true,2";
  },
  "an unknown parameter is refused": refuses({ nothing: "a" }),
  "an unknown option is refused": refuses({ size: "9" }),
  "a broken pattern is refused": refuses({ text: "12" }, () => (field("text").pattern = "[a-z]+")),
  "a missing required value is refused": refuses({ text: "" }, () => (field("text").required = true)),
  "a number below min is refused": refuses({ count: 5 }, () => (field("count").min = 10)),
  "the submit event is marked, and respondWith gives the result": async () => {
    respond((event) => `${event.agentInvoked} ${field("text").value}`);
    return (await run({ text: "a" })).result === "true a";
  },
  "a submission of the page's own is not marked": async () => {
    let isMarked;
    onSubmit((event) => (event.preventDefault(), (isMarked = event.agentInvoked)));
    f.requestSubmit();
    return isMarked === false;
  },
  "respondWith before preventDefault throws, and the form is sent": async () => {
    let thrown;
    onSubmit((event) => (thrown = thrownBy(() => event.respondWith(Promise.resolve("mine")))));
    return (await run()).result !== "mine" && thrown === "InvalidStateError";
  },
  "respondWith after the event throws": async () => {
    let saved;
    respond((event) => ((saved = event), "done"));
    await run();
    return thrownBy(() => saved.respondWith(Promise.resolve("late"))) === "InvalidStateError";
  },
  "preventDefault alone is a failure": async () => (onSubmit((event) => event.preventDefault()), (await run()).rejected === true),
  "a rejected answer is a failure": failsWith(() => Promise.reject(new Error("No"))),
  "an answer that JSON cannot hold is a failure": failsWith(() => {
    const circle = {};
    return Object.assign(circle, { circle });
  }),
  "a handler may call submit()": async () => (onSubmit((event) => (event.preventDefault(), f.submit())), !(await run()).rejected),
  "an answer outlasts its form": async () => {
    respond(async () => (f.remove(), await pause(), "done"));
    return (await run()).result === "done";
  },
  "without autosubmit, the button is focused and nothing is submitted": async () => {
    let wasSubmitted = false;
    onSubmit(() => (wasSubmitted = true));
    await waiting();
    return document.activeElement === f.querySelector("button") && !wasSubmitted;
  },
  "without autosubmit or a button, the call fails": refuses({}, () => (f.removeAttribute("toolautosubmit"), f.querySelector("button").remove())),
  "a reset ends a waiting call": async () => {
    const { answer } = await waiting();
    f.reset();
    return (await answer).rejected === true;
  },
  "removing the form ends a waiting call": async () => {
    const { answer } = await waiting();
    f.remove();
    return (await answer).rejected === true;
  },
  "removing the description ends a waiting call": async () => {
    const { answer } = await waiting();
    f.removeAttribute("tooldescription");
    return (await answer).rejected === true;
  },
  "an abort ends a waiting call, with toolactivated and toolcancel": async () => {
    const seen = [];
    for (const type of ["toolactivated", "toolcancel"]) context.addEventListener(type, () => seen.push(type));
    const control = new AbortController();
    const { answer } = await waiting(control);
    control.abort();
    await pause();
    return (await answer).rejected === true && seen.join() === "toolactivated,toolcancel";
  },

  "a form that navigates gives null": async () => (await run()).result === null,
  "a script's click submits a waiting form": async () => {
    respond();
    const { answer } = await waiting();
    f.querySelector("button").click();
    return (await Promise.race([answer, pause(500)]))?.result === "done";
  },
  "the pseudo-classes match while a call waits": async () => {
    await waiting();
    return f.matches(":tool-form-active") && f.querySelector("button").matches(":tool-submit-active");
  },
  "a choice is listed under both enum and anyOf": async () => {
    const size = parameter(await listed(), "size");
    return Boolean(size.enum && size.anyOf);
  },
};
