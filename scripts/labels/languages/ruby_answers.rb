# Prints what TypeProf binds each name to, as the JSON of `Answers`. It runs in the root, with the files as arguments.

require "json"
require "prism"
require "typeprof"

AST = TypeProf::Core::AST
WORD = /\A[[:alpha:]_]\w*[?!=]?\z/

# A reader and a writer are one definition where `attr_accessor` declares them.
def method_key(node, name)
  name = name.to_s.chomp("=") unless node.is_a?(AST::DefNode)
  "#{node.lenv.path}:#{node.code_range.first.lineno}:#{name}"
end

def keys_of(entity, name)
  entity.defs.to_a.map { method_key(it.node, name) } + (entity.decls.empty? ? [] : ["library #{name}"])
end

def ancestors_of(type, found = [])
  [*type.included_modules.values, *type.prepended_modules.values, type.superclass].compact.each do |base|
    ancestors_of(base, found << base) unless found.include?(base)
  end
  found
end

def methods_in(node, world)
  node.enum_for(:boxes, :mdef).filter_map do |box|
    next if !box.mid.match?(WORD) || box.mid == :initialize
    next if box.mid.end_with?("=") && !node.is_a?(AST::DefNode)

    bases = ancestors_of(world.resolve_cpath(box.cpath)).flat_map { keys_of(it.get_method(box.singleton, box.mid), box.mid) }
    place = node.is_a?(AST::DefNode) ? node.mid_code_range : node.mname_code_range(box.mid)
    [method_key(node, box.mid), box.mid, "method", node.lenv.path, place.first.lineno, bases]
  end
end

def called_by(node, world)
  keys = []
  node.boxes(:mcall) do |box|
    next unless box.mid == node.mid

    # What is reached under an alias is a use of the alias.
    box.resolve(world, nil) { |entity, _, name| keys.concat(keys_of(entity, name)) if entity && name == node.mid }
  end
  keys.uniq
end

# Every name that is written, as [line, name]. TypeProf passes over some calls. It does not tie a symbol, an
# attribute's `@variable` or a `super` to a method's name either, so these count neither way.
def names_in(node, found = [], method = nil)
  case node
  when Prism::DefNode
    method = node.name.to_s
  when Prism::SuperNode, Prism::ForwardingSuperNode
    found << [node.location.start_line, method] if method
  when ->(it) { it.type.start_with?("instance_variable") }
    found << [node.location.start_line, node.name.to_s]
  when Prism::CallNode, Prism::CallTargetNode
    found << [node.message_loc.start_line, node.name.to_s] if node.message_loc
  when Prism::CallOperatorWriteNode, Prism::CallOrWriteNode, Prism::CallAndWriteNode
    found << [node.message_loc.start_line, node.read_name.to_s] << [node.message_loc.start_line, node.write_name.to_s]
  when Prism::ConstantReadNode, Prism::ConstantPathNode
    found << [node.location.end_line, node.name.to_s]
  when Prism::SymbolNode
    found << [node.location.start_line, node.unescaped] unless node.closing == ":"
  end
  node.compact_child_nodes.each { names_in(it, found, method) }
  found
end

service = TypeProf::Core::Service.new({})
files = ARGV.select do |path|
  service.update_rb_file(path, nil)
rescue RuntimeError, NoMethodError => e
  warn "TypeProf cannot read #{path}: #{e.message[0, 80]}"
end
world, trees = service.genv, service.instance_variable_get(:@rb_text_nodes)
methods, constants, uses = [], {}, []

files.each do |path|
  bound = Hash.new { |all, place| all[place] = [] }
  trees[path].traverse do |event, node|
    next unless event == :enter

    methods.concat(methods_in(node, world))
    case node
    when AST::ModuleNode, AST::ClassNode, AST::ConstantWriteNode
      next unless node.static_cpath && node.cname_code_range

      key, name, line = node.static_cpath.join("::"), node.static_cpath.last, node.cname_code_range.last.lineno
      constants[key] ||= [key, name, node.is_a?(AST::ConstantWriteNode) ? "constant" : "type", path, line, []]
      uses << [path, line, name, [key], false]
    when AST::ConstantReadNode
      bound[[node.cname_code_range.last.lineno, node.cname.to_s]] << [node.static_ret&.cpath&.join("::")].compact
    when AST::CallBaseNode
      bound[[node.mid_code_range.first.lineno, node.mid.to_s]] << called_by(node, world) if node.mid_code_range
    end
  end
  names_in(Prism.parse_file(path).value).each do |line, name|
    uses << [path, line, name.delete_prefix("@"), bound[[line, name]].shift || []]
    uses << [path, line, name.chomp("="), []] if name.end_with?("=") && uses.last[3].empty?
  end
end

# The name in `class Name` is read as a constant too, but it is a part of the definition.
heads = uses.select { it[4] == false }.to_set { it[0, 4].map(&:to_s) }
uses.reject! { it[4].nil? && heads.include?(it[0, 4].map(&:to_s)) }
puts JSON.generate(["TypeProf #{TypeProf::VERSION}", files, methods + constants.values, uses])
