import type { VNode } from "preact";
import type { Fact } from "../src/content/head.ts";
import type { ToolStep, TranscriptLine, TurnTranscript } from "../src/html/detail.ts";
import { counted } from "../src/model/wording.ts";
import { StopReason, showFile } from "./diff.tsx";
import { Fold, Some } from "./folds.tsx";
import { Part } from "./parts.tsx";

const REMARKS = {
  text: { tone: "quiet", label: "" },
  error: { tone: "bad", label: "The model's service failed: " },
  fault: { tone: "warn", label: "Injected fault: " },
};

function showCall({ name, subject, arguments: args, result }: ToolStep, at: number): VNode {
  const summary = [
    <strong>{name}</strong>,
    <code class="quiet one-line">{subject}</code>,
    result?.failed && <span class="end bad">failed</span>,
    !result && <span class="end quiet">no result</span>,
  ];
  const texts: Fact[] = result ? [...args, ["Result", result.text || "(empty)"]] : args;
  return (
    <Fold name={`step-${at}`} summary={summary} open={result?.failed}>
      {texts.map(([label, text]) => (
        <div>
          <h4>{label}</h4>
          <pre>{text}</pre>
        </div>
      ))}
    </Fold>
  );
}

function showStep(step: TranscriptLine, at: number): VNode {
  if (step.kind === "tool") return showCall(step, at);
  const { tone, label } = REMARKS[step.kind];
  return <p class={`plain prose ${tone}`}>{label + step.text}</p>;
}

/** `divergedBy` is the diff that stopped the session, if one did. */
export function Transcript(props: TurnTranscript & { divergedBy: string | undefined }): VNode {
  const { prompt, steps, reply, problem, screen, userActions, files, moreFiles } = props;
  return (
    <>
      <Part label="Prompt">
        <p class="prose prompt">{prompt}</p>
      </Part>
      {steps.length > 0 && (
        <Part label="Steps">
          <Some first={30} noun="step">
            {steps.map(showStep)}
          </Some>
        </Part>
      )}
      {userActions && (
        <Part label="User">
          <Some first={5} noun="action">
            {userActions.map((text, at) => showStep({ kind: "text", text }, at))}
          </Some>
        </Part>
      )}
      <Part label="Reply">
        {reply.trim() ? <p class="prose">{reply}</p> : <p class="quiet">None.</p>}
      </Part>
      {problem && (
        <Part label="Stopped">
          <StopReason text={problem} diff={props.divergedBy} />
        </Part>
      )}
      {screen !== undefined && (
        <Part label="Screen">
          <section class="screen" aria-label="The agent's terminal after this turn">
            <pre>{screen || "(blank)"}</pre>
          </section>
        </Part>
      )}
      <Part label="Files">
        {files.length === 0 && <p class="quiet">No file changed.</p>}
        <Some first={12} noun="file">
          {files.map(showFile)}
        </Some>
        {moreFiles > 0 && <p class="footnote">And {counted(moreFiles, "more file")}.</p>}
      </Part>
    </>
  );
}
