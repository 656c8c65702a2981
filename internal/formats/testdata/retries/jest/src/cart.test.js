jest.retryTimes(2, { logErrorsBeforeRetry: true });

describe("cart", () => {
  let tries = 0;
  test("adds", () => {});
  test("recovers", () => {
    if (++tries < 3) throw new Error(`timeout on attempt ${tries}`);
  });
  test("never passes", () => expect(1 + 1).toBe(3));
  test("adds", () => {});
  test.todo("empties");
});
