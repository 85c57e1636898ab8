import { expect, test } from "vitest";
import { scratchFolder } from "@/lab/folders";
import { httpOptionsOf } from "./connection";

test("a file that cannot be read is named with its setting and the cause", () => {
  const folder = scratchFolder("connection");
  expect(() => httpOptionsOf("https://127.0.0.1", { tls: { caFile: `${folder}/ca.pem` } })).toThrow(
    `Cannot read tls.caFile ${folder}/ca.pem: there is no such file.`,
  );
  expect(httpOptionsOf("https://127.0.0.1", { tokenFile: folder }).authorization).toThrow("it is a folder");
});
