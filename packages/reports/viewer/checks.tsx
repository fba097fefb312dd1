import { asNumber, asObjects, asString, type JsonObject, unique } from "@dhelix-e2e/base";
import type { VNode } from "preact";
import type { Fact } from "../src/content/head.ts";
import type { CheckReport } from "../src/model/schema.ts";
import { clip, finePercent, NOTHING } from "../src/model/wording.ts";
import { Fold, Some } from "./folds.tsx";
import { Facts, Mark, Prose, Tag } from "./parts.tsx";
import { Rows } from "./table.tsx";

function shown(value: unknown): string {
  if (value === undefined || value === null) return NOTHING;
  if (Array.isArray(value)) return clip(value.map(shown).join(", "), 2000) || "none";
  return clip(typeof value === "object" ? JSON.stringify(value) : String(value), 2000);
}

function Coverage({ file, min }: { file: JsonObject; min: number }): VNode {
  const covered = asNumber(file.covered);
  const total = asNumber(file.total);
  const percentage = (covered * 100) / total;
  return (
    <div class="coverage">
      <span>
        <code>{asString(file.path)}</code>
        {Boolean(file.unreported) && <Tag>not in the report</Tag>}
      </span>
      <span class="quiet">{`${covered}/${total}`}</span>
      <span class={`meter ${percentage < min ? "bad" : "good"}`}>
        <span style={{ width: `${percentage}%` }} />
      </span>
      <span class="figure">{finePercent(covered, total)}</span>
    </div>
  );
}

/** The least covered first. */
function coverageList(files: JsonObject[], min: number): VNode {
  const shareOf = ({ covered, total }: JsonObject): number => asNumber(covered) / asNumber(total);
  const measured = files.filter(({ total }) => asNumber(total) > 0);
  return (
    <Some first={12} noun="file">
      {measured
        .sort((a, b) => shareOf(a) - shareOf(b))
        .map((file) => (
          <Coverage file={file} min={min} />
        ))}
    </Some>
  );
}

function itemTable(items: JsonObject[]): VNode {
  const head = unique(items.flatMap(Object.keys));
  const isFigure = (field: string): boolean => items.every((one) => typeof one[field] === "number");
  const rows = items.map((item) => head.map((field) => shown(item[field])));
  return <Rows head={head} figures={head.slice(1).filter(isFigure)} rows={rows} />;
}

/** Shown by its shape, so that a new kind of check needs no code here. */
function Evidence({ type, data }: { type: string; data: JsonObject }): VNode {
  const { output, ...fields } = data;
  const lists: VNode[] = [];
  const facts: Fact[] = [];
  for (const [key, value] of Object.entries(fields)) {
    const items = asObjects(value);
    if (items.length === 0) facts.push([key, shown(value)]);
    else if (type === "coverage" && key === "files")
      lists.push(coverageList(items, asNumber(data.min)));
    else lists.push(itemTable(items));
  }
  return (
    <>
      {lists}
      {facts.length > 0 && <Facts facts={facts} />}
      {asString(output).trim() !== "" && <pre>{asString(output)}</pre>}
    </>
  );
}

function showCheck(check: CheckReport, at: number): VNode {
  const { type, name, verdict, message, advisory, data = {} } = check;
  const summary = [
    <Mark verdict={advisory && verdict === "failed" ? "unverified" : verdict} />,
    <span class="prose">
      <strong>{name ?? type}</strong>{" "}
      <span class={verdict === "passed" ? "quiet" : undefined}>
        <Prose text={message} />
      </span>
      {advisory && <Tag>advisory</Tag>}
    </span>,
  ];
  if (Object.keys(data).length === 0) return <div class="plain">{summary}</div>;
  return (
    <Fold name={`check-${at}`} summary={summary} open={verdict === "failed" || type === "coverage"}>
      <Evidence type={type} data={data} />
    </Fold>
  );
}

export function Checks({ checks }: { checks: readonly CheckReport[] }): VNode {
  return <div class="card checks">{checks.map(showCheck)}</div>;
}
