file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(reports STATIC ${sources})
target_link_libraries(reports
  PUBLIC model
  PRIVATE PkgConfig::jansson pprof_messages PkgConfig::zlib)

foreach(file base.css figures.css explorer.css
    dom.js figures.js profile.js state.js detail.js plot.js functions.js frames.js search.js
    flame.js main.js)
  string(MAKE_C_IDENTIFIER page_${file} symbol)
  embed_text(reports ${symbol} page/${file})
endforeach()
