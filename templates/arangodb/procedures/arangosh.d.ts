// What the scripts use of arangosh. It is only for `tsc`, and is not printed.

declare module "internal" {
  export const env: Record<string, string | undefined>;
  export interface Connection {
    /** Throws unless `/_api/version` gives 200. With no JWT secret and no password, it would ask for one. */
    reconnect(address: string, database: string, user?: string, password?: string, warn?: boolean, jwt?: string): true;
    GET(path: string): unknown;
    POST(path: string, body: object): unknown;
    PUT(path: string, body: object): unknown;
    PATCH(path: string, body: object): unknown;
  }
  export const arango: Connection;
  /** It has the address and the login that `arango` has now, and connects again by itself. */
  export const ArangoConnection: new () => Connection;
  export function print(text: string): void;
  export function sleep(seconds: number): void;
  /** In seconds. */
  export function time(): number;
  export function sha256(text: string): string;
  export function genRandomAlphaNumbers(length: number): string;
}

declare module "fs" {
  export function read(path: string): string;
}
