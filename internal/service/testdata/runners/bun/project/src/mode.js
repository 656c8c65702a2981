export const mode = process.env.SHOP ?? 'pass'
