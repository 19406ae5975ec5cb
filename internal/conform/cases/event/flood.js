// Raises numbered events as fast as asked, to overflow a subscriber.
export default {
  id: "flood",
  async setup(ctx) {
    const contract = {
      id: "flood",
      methods: { raise: { input: {}, output: {} } },
      events: { drop: { schema: { type: "object" } } },
    }
    const registration = await ctx.rpc.register(contract, {
      raise: async ({ from, count, padding }) => {
        const pad = "x".repeat(padding)
        for (let n = from; n < from + count; n++) await registration.events.emit("drop", { n, pad })
        return count
      },
    })
  },
}
