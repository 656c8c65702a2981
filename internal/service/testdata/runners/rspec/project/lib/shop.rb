require "securerandom"

module Shop
  MODE = ENV.fetch("SHOP", "pass")
  PRICES = { tea: 450, mug: 1200 }.freeze

  def self.total(items)
    items.sum { |item| PRICES.fetch(item) }
  end

  def self.discounted(amount, percent)
    amount - amount * percent / 100
  end

  # The usual flake: the bank has not settled the payment yet.
  def self.checkout(items)
    id = SecureRandom.uuid
    rand(1..4).times do
      wait = rand(5..30)
      puts "order #{id}: asking the bank again in #{wait}ms"
      sleep wait / 1000.0
    end
    {
      id: id,
      address: "Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County",
      status: %w[pass diff].include?(MODE) ? :paid : :pending,
      total: total(%w[diff wider-diff].include?(MODE) ? items.drop(1) : items),
      until_paid: "The goods remain the property of the seller until they have been paid for in full"
    }
  end

  def self.stock_left
    MODE == "aggregate" ? 10 : 9
  end

  def self.release_locks
    raise "stock lock was never released" if MODE == "after-hook"
  end
end
