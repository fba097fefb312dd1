// The pages of docs/reference. This file only arranges them: what they say of a field comes from its schema.

import { REPLY_FORMS } from "@dhelix-e2e/fixtures";
import { VENDOR_ERRORS } from "@dhelix-e2e/fixtures/wire";
import { COMMON_FIELDS } from "../../../packages/core/src/checks/kit/check.ts";
import { requestFields } from "../../../packages/core/src/checks/requests/requests.ts";
import { PROFILES } from "../../../packages/fixtures/src/rules/request/profiles.ts";
import { placeFields } from "../../../packages/projects/src/checks/project-check.ts";
import { drillsPage, lawsPage, rulesPage } from "./audit.ts";
import { commandsPage } from "./commands.ts";
import { FieldLists, type Section } from "./fields.ts";
import { code, codes, page, prose, table } from "./markdown.ts";
import { published } from "./schemas.ts";

const suite = published("suite");
const agent = published("agent");
const plan = published("plan");
const { check, action, plainStep, longText } = suite.definitions;
const turn = suite.properties.turns.items;
const { features, files, provider } = suite.properties;

const checkOf = (type: string) => check.oneOf.find((one) => one.properties.type.const === type);

/** Those fields of a check that it shares with others. */
const sharedFields = (type: string, fields: object) => ({
  properties: Object.fromEntries(
    Object.keys(fields).map((name) => [name, checkOf(type).properties[name]]),
  ),
});

const on = (page: string, schemas: object, isShared = false): Section[] =>
  Object.entries(schemas).map(([title, schema]) => ({ page, title, schema, isShared }));

const untitled = ({ title, ...schema }) => schema;

const SECTIONS: Section[] = [
  ...on("suite", {
    Suite: untitled(suite),
    Turn: turn,
    Moment: turn.properties.interrupt,
    Key: turn.properties.keys.items,
    Features: features,
    "MCP server": features.properties.mcp,
    Provider: provider,
    "Starting file": files.additionalProperties,
    "Long text": longText,
  }),
  ...on("script", { Script: untitled(published("script")), Step: turn.properties.steps.items }),
  ...on("script", { Reply: plainStep, Call: action }, true),
  ...on("script", { Fault: turn.properties.faults.items }),
  ...on("agent", {
    Agent: untitled(agent),
    Terminal: agent.properties.terminal,
    "Tool rule": agent.properties.tools.additionalProperties.anyOf[1],
    Feature: agent.properties.features.additionalProperties,
    "Own call": agent.properties.endTurn,
  }),
  ...on("plan", { Plan: untitled(plan), Price: plan.properties.prices.additionalProperties }),
  ...on("baseline", { Baseline: untitled(published("baseline")) }),
  ...on(
    "checks",
    {
      "Fields of every check": sharedFields("command", COMMON_FIELDS),
      "Fields of project checks": sharedFields("command", placeFields),
      "Fields of request checks": sharedFields("request_contains", requestFields),
    },
    true,
  ),
  ...on("checks", { "Acceptance step": checkOf("acceptance").properties.steps.items }),
  // Only a target for links, since each check has a section of its own.
  ...on("README", { Check: check }),
];

const lists = new FieldLists(SECTIONS, suite.definitions);

function checksPage(): string {
  const types = check.oneOf.map((one) => one.properties.type.const).sort();
  const sections = types.map((title: string) => {
    const { properties: all, required } = checkOf(title);
    const { type, ...properties } = all;
    const intro = prose(type.description ?? "");
    return lists.section({ title, intro, schema: { properties, required } }, "###");
  });
  return page(
    "Checks",
    "Each entry says when the check passes. With nothing to look at, a check fails.",
    types.map((type: string) => `[${code(type)}](#${type})`).join(", "),
    lists.on("checks"),
    "## Types of check",
    sections,
  );
}

const formRows = () =>
  REPLY_FORMS.map(({ id, wires, about, group, vendors }) => [
    code(id),
    prose(about),
    codes(wires),
    group ?? "",
    vendors.join(", "),
  ]);

const profileRows = () =>
  PROFILES.map(({ id, wires }) => {
    const errors = VENDOR_ERRORS.filter(({ vendor }) => vendor === id);
    const flaws = new Set(errors.flatMap((error) => error.flaws ?? []));
    return [code(id), codes(wires), codes([...flaws])];
  });

const errorRows = () =>
  VENDOR_ERRORS.map(({ id, status, kind, wires }) => [
    code(id),
    `${status}`,
    code(kind),
    codes(wires),
  ]);

const scriptPage = (): string =>
  page(
    "Script files",
    "A script stands in for the model. Each step is one reply, and has the fields of a reply and of a call.",
    lists.on("script"),
    "## Forms of a reply",
    "These are the values of `form`. Forms combine, except that those of one group exclude each other. A form changes nothing on another protocol.",
    table(["Form", "What differs", "Protocols", "Group", "Seen from"], formRows()),
    "## Provider profiles",
    "These are the values of `provider.profile`. The last column has the [rules](rules.md), or cases of them, that the profile refuses in its vendor's own words. The first three also refuse all else that the rules know their vendor to refuse.",
    table(["Profile", "Protocols", "Refuses"], profileRows()),
    "## Errors of real services",
    "These are the values of `refuse.as`.",
    table(["Id", "Status", "Kind", "Protocols"], errorRows()),
  );

const TYPES = [
  ["duration", "A number with its unit, such as `90s` or `2m`, of up to 24 days."],
  ["path", "A relative path that stays inside the workspace."],
  [
    "globs",
    "A path, a glob or a list of them. An entry that starts with `!` takes files away from the others. Where a check needs the files, each other entry must match one.",
  ],
  [
    "pattern",
    "A JavaScript regular expression of up to 1,000 characters, in which `^` and `$` match at each line.",
  ],
];

export function referencePages(): Record<string, string> {
  const pages = {
    "commands.md": commandsPage(),
    "checks.md": checksPage(),
    "drills.md": drillsPage(),
    "laws.md": lawsPage(),
    "rules.md": rulesPage(),
    "suite.md": page("Suite files", lists.on("suite")),
    "script.md": scriptPage(),
    "agent.md": page(
      "Agent files",
      "The commands, `env`, `home` and features may hold `{dir}` (the file's folder), `{gateway}` (an origin with no path), `{token}`, `{model}` and `{home}`. What the file says outranks what calibration finds.",
      lists.on("agent"),
    ),
    "plan.md": page(
      "Plan and project files",
      "A plan and the project file `dhelix-e2e.yaml` have the same keys, and their paths are relative to the file. [Flags](commands.md#flags-of-a-run) outrank a plan, and a plan outranks the project file.",
      lists.on("plan"),
    ),
    "baseline.md": page(
      "Baseline files",
      "`audit --baseline` fails only on what this file does not list.",
      lists.on("baseline"),
    ),
  };
  const links = Object.entries(pages).map(
    ([name, text]) => `- [${text.match(/^# (.+)/m)[1]}](${name})`,
  );
  const index = page(
    "Reference",
    links.join("\n"),
    "## Types",
    "A field is optional unless it is marked as required.",
    table(["Type", "Meaning"], TYPES),
    "## Check",
    "A check is an object with a `type` and the fields of [that type](checks.md).",
  );
  return { ...pages, "README.md": index };
}
