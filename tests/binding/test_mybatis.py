import pytest

from tests.support import split_files

SHOP = """
    #- shop/Orders.java
    package shop;
    class Orders {
        StockDao dao;
        void place(long id) { dao.reserve(id); }
    }

    #- shop/StockDao.java
    package shop;
    interface StockDao { int reserve(long id); }

    #- StockDao.xml
    <mapper namespace="shop.StockDao">
      <sql id="byId">WHERE id = #{id}</sql>
      <update id="reserve">
        UPDATE stock SET held = held + 1 <include refid="byId"/>
      </update>
    </mapper>
"""


def test_a_statement_is_its_methods_body_and_names_classes_and_properties(check):
    check("""
        #- shop/Stock.java
        package shop;
        import java.util.List;
        public class $0Stock {
            private int $1held;
            private List<Lot> $2lots;
            public int $3getHeld() { return «1|held»; }
        }

        #- shop/Lot.java
        package shop;
        @lombok.Data public class Lot { private int $4held; }

        #- shop/StockDao.java
        package shop;
        import java.util.List;
        public interface $5StockDao {
            int «7|$6save»(«Stock» stock);
            int hold(@Param("row") «Stock» stock, @Param(value = "held") int count);
            int release(long id);
            int saveAll(List<Lot> lots);
            default void twice() { «6,7|save»(null); }
        }

        #- other/StockDao.java
        package other;
        public interface StockDao { int save(Object any); }

        #- resources/StockDao.xml
        <?xml version="1.0" encoding="UTF-8"?>
        <!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "mybatis-3-mapper.dtd">
        <!-- é <select id="save"> -->
        <mapper namespace="shop.«5|StockDao»">
          <resultMap id="$8whole" type="shop.«Stock»">
            <result column="held" property="«1|held»"/>
            <collection property="«2|lots»"><result column="held" property="«4|held»"/></collection>
          </resultMap>
          <insert id='«6|$7save»' parameterType="«stock»">
            <if test="«1,3|held» != null and «2|lots».size() > 0 and 'held' != ''">#{«1,3|held»,jdbcType=INTEGER}</if>
          </insert>
          <update id="hold"><![CDATA[ held < #{row.«1,3|held»} + #{held} ]]></update>
          <select id="release" resultMap="shop.«5|StockDao».«8|whole»">#{held}</select>
          <insert id="saveAll"><foreach collection="list" item="it">#{it.«4|held»}</foreach></insert>
          <sql id="shared">#{‹3,4|held›}</sql>
        </mapper>
    """)


def test_a_trace_and_an_impact_cross_between_java_and_sql(engine, tmp_path):
    project = engine.add(tmp_path, split_files(SHOP))
    trace = engine.trace_calls(project, "Orders.place", direction="callees").render()
    assert "StockDao.xml:3" in trace and "StockDao.byId" in trace
    assert "Orders.place" in engine.analyze_impact(project, "byId").render()
    uses = engine.find_references(project, "StockDao.reserve").references
    assert {(it.path, it.line) for it in uses} == {("shop/Orders.java", 4), ("StockDao.xml", 3)}
    assert "StockDao.xml:3" in engine.find_symbol(project, "StockDao.reserve").render()


@pytest.mark.parametrize("damage", [("</update>", ""), ('id="reserve"', 'id="reserve'), ("</mapper>", "")])
def test_a_broken_mapper_is_reported_and_its_names_stay_mentions(engine, tmp_path, damage):
    project = engine.add(tmp_path, split_files(SHOP.replace(*damage)))
    assert "StockDao.xml" in [it.path for it in engine.find_references(project, "reserve").mentions]
    assert "not well formed at line" in engine.get_index_status(project).render()


def test_a_mapper_with_a_byte_order_mark_and_crlf_is_read_alike(engine, tmp_path):
    files = split_files(SHOP)
    (tmp_path / "StockDao.xml").write_bytes(files.pop("StockDao.xml").replace("\n", "\r\n").encode("utf-8-sig"))
    uses = engine.find_references(engine.add(tmp_path, files), "StockDao.reserve").references
    assert ("StockDao.xml", 3) in {(it.path, it.line) for it in uses}
