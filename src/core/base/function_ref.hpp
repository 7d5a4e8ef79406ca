#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace epicenter {

template <typename Signature>
class FunctionRef;

// A borrowed callable. Unlike std::function it has no destructor, so a longjmp may pass over it.
template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <typename Callable>
  requires(!std::is_same_v<std::remove_cvref_t<Callable>, FunctionRef> &&
           std::is_invocable_v<const Callable&, Args...>)
      FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor)
      : callable_(std::addressof(callable)), call_([](const void* target, Args... args) -> Result {
          return static_cast<Result>((*static_cast<const Callable*>(target))(std::forward<Args>(args)...));
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace epicenter
