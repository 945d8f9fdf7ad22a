include(GNUInstallDirs)

install(TARGETS cluster_exporter)
install(FILES packaging/cluster_exporter.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
# Not CMAKE_INSTALL_LIBDIR: systemd looks in lib/ on every architecture.
install(FILES config/cluster_exporter.service DESTINATION lib/systemd/system)

set(data ${CMAKE_INSTALL_DATADIR}/cluster_exporter)
install(FILES config/cluster_exporter.yml config/prometheus.yml config/rules.yml DESTINATION ${data})
install(DIRECTORY config/drop-ins DESTINATION ${data})
install(DIRECTORY dashboards DESTINATION ${data} FILES_MATCHING PATTERN *.json PATTERN generator EXCLUDE)
