// Supplies an agent.
export default {
  id: "persona",
  async setup(ctx) {
    await ctx.agent.transform((agents) =>
      agents.update("plugged", (agent) => {
        agent.system = "You are the plugged agent."
      }),
    )
  },
}
