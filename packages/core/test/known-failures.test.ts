import { expect, test } from "vitest";
import { againstKnownFailure } from "../src/domain/verdict.ts";

test.each(["errored", "diverged", "unverified", "cancelled"] as const)(
  "a session that is %s is not the failure that its suite expects",
  (verdict) => {
    const end = { verdict, message: "Something else went wrong." };
    expect(againstKnownFailure(end, "A bug.")).toEqual(end);
  },
);
