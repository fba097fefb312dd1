import { asNumber, asObjects, asString, isObject, type JsonObject, unique } from "@dhelix-e2e/base";
import type { VNode } from "preact";
import type { Fact } from "../src/content/head.ts";
import type { CheckReport } from "../src/model/schema.ts";
import { clip, finePercent, NOTHING } from "../src/model/wording.ts";
import { Rows } from "./data-table.tsx";
import { Facts, Fold, Mark, Some } from "./parts.tsx";

function shown(value: unknown): string {
  if (value === undefined || value === null) return NOTHING;
  if (Array.isArray(value)) return clip(value.map(shown).join(", "), 2000) || "none";
  return clip(typeof value === "object" ? JSON.stringify(value) : String(value), 2000);
}

/** The least covered first. */
function Coverage({ files, min }: { files: JsonObject[]; min: number }): VNode {
  const rows = files
    .map((file) => ({
      path: asString(file.path),
      covered: asNumber(file.covered),
      total: asNumber(file.total),
      unreported: file.unreported,
    }))
    .filter(({ total }) => total > 0)
    .sort((a, b) => a.covered / a.total - b.covered / b.total);
  return (
    <div class="card">
      <Some
        items={rows}
        first={12}
        noun="file"
        show={({ path, covered, total, unreported }) => (
          <div key={path} class="coverage">
            <span>
              <code>{path}</code>
              {Boolean(unreported) && <span class="tag">not in the report</span>}
            </span>
            <span class="quiet">
              {covered}/{total}
            </span>
            <span class={`meter ${(covered * 100) / total < min ? "bad" : "good"}`}>
              <span style={{ width: `${(covered * 100) / total}%` }} />
            </span>
            <span>{finePercent(covered, total)}</span>
          </div>
        )}
      />
    </div>
  );
}

/** Shown by its shape, so that a new kind of check needs no code here. */
function Evidence({ type, data }: { type: string; data: JsonObject }): VNode {
  const { output, ...rest } = data;
  const isList = (value: unknown): boolean => Array.isArray(value) && value.some(isObject);
  const entries = Object.entries(rest);
  const facts = entries
    .filter(([, value]) => !isList(value))
    .map(([key, value]): Fact => [key, shown(value)]);
  return (
    <>
      {entries
        .filter(([, value]) => isList(value))
        .map(([key, value]) => {
          const items = asObjects(value);
          if (type === "coverage" && key === "files") {
            return <Coverage key={key} files={items} min={asNumber(data.min)} />;
          }
          const head = unique(items.flatMap(Object.keys));
          return (
            <Rows
              key={key}
              head={head}
              figures={head
                .slice(1)
                .filter((field) => items.every((item) => typeof item[field] === "number"))}
              rows={items.map((item) => head.map((field) => shown(item[field])))}
            />
          );
        })}
      {facts.length > 0 && <Facts facts={facts} layout="rows" />}
      {asString(output).trim() !== "" && <pre>{asString(output)}</pre>}
    </>
  );
}

export function Checks({ checks }: { checks: readonly CheckReport[] }): VNode {
  return (
    <div class="card checks">
      {checks.map(({ type, name, verdict, message, advisory, data }, at) => {
        const summary = (
          <>
            <Mark verdict={advisory && verdict === "failed" ? "unverified" : verdict} />
            <span class="prose">
              <strong>{name ?? type}</strong>{" "}
              <span class={verdict === "passed" ? "quiet" : undefined}>{message}</span>
              {advisory && <span class="tag">advisory</span>}
            </span>
          </>
        );
        if (!data || Object.keys(data).length === 0) {
          return (
            <div key={at} class="plain">
              {summary}
            </div>
          );
        }
        return (
          <Fold key={at} summary={summary} open={verdict === "failed" || type === "coverage"}>
            <Evidence type={type} data={data} />
          </Fold>
        );
      })}
    </div>
  );
}
