# Loaded by `inquest gate --rerun`: leaves examples out by their full descriptions, in the first run's order.
require "fileutils"
require "json"
require "set"

path = ENV.fetch("RERUN_SELECTION")
return unless File.exist?(path)

selection = JSON.parse(File.read(path, encoding: "UTF-8"))
FileUtils.rm_f(path) unless selection["keep"] # a wrapper's later steps run whole
listed = selection["titles"].to_set

RSpec.configure do |config|
  config.filter_run_excluding(full_description: lambda { |title, metadata|
    metadata.key?(:example_group) && listed.include?(title.strip) != selection["keep"]
  })
  unless selection["seed"].empty?
    ordering = config.ordering_registry.fetch(:global)
    config.seed = selection["seed"].to_i
    config.register_ordering(:global, ordering) # setting a seed turns shuffling on
    config.before(:suite) { Kernel.srand } # a suite may seed its chance with that of its order
  end
end
