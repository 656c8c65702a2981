const prices = { tea: 450, mug: 1200 }

export const total = (items) => items.reduce((sum, item) => sum + prices[item], 0)
