/** The three ways to script a model that has no turns: a list of steps, a function, and a script file. */

import { once } from "node:events";
import { KNOWN_FORMS } from "@dhelix-e2e/agents";
import { asString } from "@dhelix-e2e/base";
import { validateValue } from "@dhelix-e2e/base/input";
import { loadScript, StepExpander, stepField } from "@dhelix-e2e/core/suite";
import {
  type ActionEncoder,
  lastSaid,
  type Script,
  type ScriptStep,
  textOf,
} from "@dhelix-e2e/fixtures";
import {
  type Generation,
  type ReplySource,
  respondWith,
  ScriptSource,
  SimulatedProvider,
} from "@dhelix-e2e/fixtures/gateway";
import * as z from "zod";
import type { ModelSettings } from "./options.ts";
import { asReceived } from "./request.ts";
import type { StepChooser } from "./types.ts";
import { encoderFor } from "./verbs.ts";

const DEFAULT_STEPS = [{ say: "OK" }];

/** A `from` file is looked for in the current folder. */
const expander = (): StepExpander => new StepExpander("startModel");

interface Stage {
  encode: ActionEncoder;
  provider: SimulatedProvider;
}

function inOrderOfArrival(given: unknown, { encode, provider }: Stage): ReplySource {
  const schema = z.object({ steps: z.array(stepField).min(1) });
  const steps = expander().expand(validateValue({ steps: given }, "startModel", schema).steps);
  return new ScriptSource([steps], encode, provider, { repeatsMoveOn: true });
}

function chosenBy(choose: StepChooser, { encode, provider }: Stage): ReplySource {
  const schema = z.object({ step: stepField });
  return {
    async answer(generation) {
      const { request, protocol, signal, index } = generation;
      const refusal = provider.refusal(generation, generation.side);
      if (refusal) return { origin: "script", response: refusal };
      // A test may hold a reply for ever, to see its agent give up.
      const chosen = choose(asReceived(generation));
      const step = signal.aborted ? undefined : await Promise.race([chosen, once(signal, "abort")]);
      if (signal.aborted) return { origin: "script", response: { status: 0, ending: "stall" } };
      const written = validateValue({ step }, `The reply to request ${index}`, schema).step;
      const [first = { actions: [] }] = expander().expand([written]);
      const worded = provider.inVendorsForm(first, protocol.id);
      const response = respondWith(worded, generation, encode, (reply) =>
        provider.usage(request, reply, false),
      );
      return { origin: worded.refuse ? "fault" : "script", response };
    },
  };
}

/** One conversation's way through a script. A turn begins when the last is played out and the user speaks. */
function fromTheStart(script: Script, { encode, provider }: Stage): ReplySource {
  let source: ScriptSource | undefined;
  let turn = 0;
  return {
    answer(generation) {
      const { items } = generation.request;
      const isPrompted = !generation.side && lastSaid(items)?.kind === "user";
      if (source?.stepsLeft(turn) === 0 && isPrompted && turn < script.length - 1) turn++;
      source ??= new ScriptSource(subagentsScript(script, generation) ?? script, encode, provider);
      return source.answer({ ...generation, turn });
    },
  };
}

/** A sub-agent begins a conversation of its own, which must not play its parent's steps. */
function subagentsScript(script: Script, { request }: Generation): Script | undefined {
  const subagents = script.flat().flatMap(({ subagents = [] }: ScriptStep) => subagents);
  if (subagents.length === 0) return undefined;
  const userText = textOf(request.items, "user");
  const steps = subagents.find(({ prompt }) => userText.includes(prompt))?.steps;
  return steps && script.map(() => steps);
}

/** Only a service that is passed a request can know a response that the gateway does not. */
function refusingUnknownResponses(source: ReplySource): ReplySource {
  return {
    answer(generation) {
      const id = asString(generation.body.previous_response_id);
      if (id === "") return source.answer(generation);
      const message = `Previous response with id '${id}' not found.`;
      return { origin: "script", response: generation.protocol.encodeError(400, message) };
    },
  };
}

/** Returns the source of replies for each new conversation. Throws InputError. */
export function scriptedSources(settings: ModelSettings): () => ReplySource {
  const { steps = DEFAULT_STEPS } = settings;
  const provider = new SimulatedProvider(settings.provider ?? {}, KNOWN_FORMS.summaryTags);
  const stage = { encode: encoderFor(settings), provider };
  if (settings.script !== undefined) {
    const { script } = loadScript(settings.script);
    return () => refusingUnknownResponses(fromTheStart(script, stage));
  }
  const source =
    typeof steps === "function" ? chosenBy(steps, stage) : inOrderOfArrival(steps, stage);
  return () => refusingUnknownResponses(source);
}
