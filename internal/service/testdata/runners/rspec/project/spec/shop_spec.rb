require "shop"
require "stringio"

RSpec.configure do |config|
  config.around do |example|
    $stdout = StringIO.new
    example.run
  ensure
    example.metadata[:stdout] = $stdout.string
    $stdout = STDOUT
  end
end

RSpec.describe Shop do
  describe "cart" do
    it("costs nothing when empty") { expect(Shop.total([])).to eq(0) }
    it("adds prices up") { expect(Shop.total(%i[tea mug])).to eq(1650) }
  end

  describe "checkout" do
    after { Shop.release_locks }

    it "places an order", :aggregate_failures do
      order = Shop.checkout(%i[tea mug])
      expect(order).to eq(order.merge(status: :paid, total: 1650))
      expect(Shop.stock_left).to eq(9)
    end
  end

  describe "coupons" do
    it("lower the total") { expect(Shop.discounted(1000, 10)).to eq(900) }
  end
end
