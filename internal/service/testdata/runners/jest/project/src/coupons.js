export const apply = (total, percent) => total - (total * percent) / 100
