jest.retryTimes(1);

let tries = 0;
test("recovers", () => expect(++tries).toBe(2));
afterAll(() => {
  throw new Error("still connected");
});
