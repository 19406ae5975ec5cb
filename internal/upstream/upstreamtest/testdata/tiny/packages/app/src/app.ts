export const name = "no generator needs this file"
