import type { VNode } from "preact";
import type { SentRequests } from "../src/html/exchanges.ts";
import type { ToolStep, TranscriptLine, TurnTranscript } from "../src/html/transcript.ts";
import type { CheckReport, SessionReport, TurnReport } from "../src/model/schema.ts";
import { tokensOf } from "../src/model/sessions.ts";
import { counted, formatCost, formatTime, formatTokens } from "../src/model/wording.ts";
import { Checks } from "./checks.tsx";
import { ChangedFile, StopReason } from "./diff.tsx";
import { Exchanges } from "./exchanges.tsx";
import { Fold, Mark, type Parent, Some } from "./parts.tsx";

/** A terminal's text as it stood. Its lines never wrap, and it opens at its end, where the input line is. */
function Screen({ text }: { text: string }): VNode {
  return (
    <section class="screen" aria-label="The agent's terminal after this turn">
      <pre>{text || "(blank)"}</pre>
    </section>
  );
}

export function checksVerdict(checks: readonly CheckReport[]): string {
  return (
    ["failed", "unverified"].find((verdict) => checks.some((check) => check.verdict === verdict)) ??
    "passed"
  );
}

/** The turn in which a session was cancelled, or lost its model, is no failure of the agent's. */
export function turnVerdict(turn: TurnReport, { verdict, turns }: SessionReport): string {
  if (turn.status === "completed") return checksVerdict(turn.checks);
  const isBlameless = verdict === "errored" || verdict === "cancelled";
  return isBlameless && turn === turns.at(-1) ? verdict : turn.status;
}

export function Part({ label, children }: Parent & { label: string }): VNode {
  return (
    <div class="part">
      <h3>{label}</h3>
      <div>{children}</div>
    </div>
  );
}

function ToolCall({ step: { name, subject, arguments: args, result } }: { step: ToolStep }): VNode {
  const summary = (
    <>
      <strong>{name}</strong>
      <code class="quiet one-line">{subject}</code>
      {result?.failed !== false && (
        <span class={`end ${result ? "bad" : "quiet"}`}>{result ? "failed" : "no result"}</span>
      )}
    </>
  );
  return (
    <Fold summary={summary} open={result?.failed}>
      {args.map(([key, value]) => (
        <div key={key}>
          <h4>{key}</h4>
          <pre>{value}</pre>
        </div>
      ))}
      {result && (
        <div>
          <h4>Result</h4>
          <pre>{result.text || "(empty)"}</pre>
        </div>
      )}
    </Fold>
  );
}

function showStep(step: TranscriptLine): VNode {
  if (step.kind === "tool") return <ToolCall step={step} />;
  const label = { text: "", error: "The model's service failed: ", fault: "Injected fault: " }[
    step.kind
  ];
  return (
    <p class={`plain prose ${{ text: "quiet", error: "bad", fault: "warn" }[step.kind]}`}>
      {label}
      {step.text}
    </p>
  );
}

function Transcript({
  transcript: { prompt, steps, reply, problem, screen, userActions, files, moreFiles },
  divergedBy,
}: {
  transcript: TurnTranscript;
  divergedBy: string | undefined;
}): VNode {
  return (
    <>
      <Part label="Prompt">
        <p class="prose prompt">{prompt}</p>
      </Part>
      {steps.length > 0 && (
        <Part label="Steps">
          <div class="card">
            <Some items={steps} first={30} noun="step" show={showStep} />
          </div>
        </Part>
      )}
      {userActions && (
        <Part label="User">
          <div class="card">
            <Some
              items={userActions}
              first={5}
              noun="action"
              show={(text) => <p class="plain prose quiet">{text}</p>}
            />
          </div>
        </Part>
      )}
      <Part label="Reply">
        {reply.trim() ? <p class="prose">{reply}</p> : <p class="quiet">None.</p>}
      </Part>
      {problem && (
        <Part label="Stopped">
          <StopReason text={problem} diff={divergedBy} />
        </Part>
      )}
      {screen !== undefined && (
        <Part label="Screen">
          <Screen text={screen} />
        </Part>
      )}
      <Part label="Files">
        {files.length === 0 ? (
          <p class="quiet">No file changed.</p>
        ) : (
          <div class="card">
            <Some
              items={files}
              first={12}
              noun="file"
              show={(file) => <ChangedFile key={file.path} file={file} />}
            />
          </div>
        )}
        {moreFiles > 0 && <p class="footnote">And {counted(moreFiles, "more file")}.</p>}
      </Part>
    </>
  );
}

export function Turn({
  index,
  turn,
  transcript,
  sent,
  session,
}: {
  index: number;
  turn: TurnReport;
  transcript?: TurnTranscript;
  sent: SentRequests | null;
  session: SessionReport;
}): VNode {
  const { name, exchanges, usage, checks } = turn;
  const tokens = tokensOf(usage);
  const figures = [
    counted(exchanges, "exchange"),
    tokens && `${formatTokens(tokens)} tokens`,
    usage.costUsd && formatCost(usage.costUsd),
    formatTime(usage.durationMs),
  ];
  return (
    <article class="turn" id={`turn-${index}`} tabIndex={-1}>
      <header>
        <Mark verdict={turnVerdict(turn, session)} />
        <h2>
          Turn {index}
          {name !== `turn ${index}` && <span>{name}</span>}
        </h2>
        <span class="end quiet">{figures.filter(Boolean).join(" · ")}</span>
      </header>
      {transcript && <Transcript transcript={transcript} divergedBy={session.divergence?.diff} />}
      {checks.length > 0 && (
        <Part label="Checks">
          <Checks checks={checks} />
        </Part>
      )}
      {sent?.requests.some((request) => request.turn === index) && (
        <Part label="Sent to the model">
          <Exchanges turn={index} sent={sent} />
        </Part>
      )}
    </article>
  );
}
